package io.coord.server.internal.peer;

import io.netty.util.NetUtil;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Date;
import java.util.concurrent.atomic.AtomicLong;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.CRLDistPoint;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.asn1.x509.DistributionPoint;
import org.bouncycastle.asn1.x509.DistributionPointName;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.X509v2CRLBuilder;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.jspecify.annotations.Nullable;

/** Issues short-lived certificates for tests. */
public final class CertificateAuthority {
    private static final Duration DAY = Duration.ofDays(1);

    /** A private key and its certificate. */
    public record KeyAndCertificate(PrivateKey key, X509Certificate certificate) {
        /** Returns a PKCS12 store that contains the key and the certificate. */
        public KeyStore toKeyStore(char[] password) throws GeneralSecurityException, IOException {
            KeyStore store = newEmptyStore();
            store.setKeyEntry("identity", key, password, new X509Certificate[] {certificate});
            return store;
        }
    }

    private final AtomicLong lastSerialNumber = new AtomicLong();
    private final KeyPair keyPair = generateKeyPair();
    private final X500Name issuerName;
    private final X509Certificate certificate;
    private @Nullable String revocationListUrl;

    /** Creates an authority with a new key. */
    public CertificateAuthority(String commonName) {
        issuerName = new X500Name("CN=" + commonName);
        certificate = signCertificate(issuerName, keyPair, Instant.now().plus(DAY));
    }

    /** Returns this authority's self-signed certificate. */
    public X509Certificate getCertificate() {
        return certificate;
    }

    /** Returns a PKCS12 store that trusts this authority. */
    public KeyStore createTrustStore() throws GeneralSecurityException, IOException {
        KeyStore store = newEmptyStore();
        store.setCertificateEntry("authority", certificate);
        return store;
    }

    /** Issues a certificate to a subject such as "CN=a", with host names and IP addresses as alternative names. */
    public KeyAndCertificate issueCertificate(String subject, String... hosts) {
        return issueCertificate(Instant.now().plus(DAY), subject, hosts);
    }

    /** Issues a certificate that expired yesterday. */
    public KeyAndCertificate issueExpiredCertificate(String subject, String... hosts) {
        return issueCertificate(Instant.now().minus(DAY), subject, hosts);
    }

    /** Adds {@code url} as the CRL distribution point of the certificates issued from now on. */
    public void setRevocationListUrl(String url) {
        revocationListUrl = url;
    }

    /** Returns an encoded CRL that contains only the certificate of {@code revoked}. */
    public byte[] createRevocationList(KeyAndCertificate revoked) throws IOException, OperatorCreationException {
        Date issueDate = Date.from(Instant.now().minus(DAY));
        return new X509v2CRLBuilder(issuerName, issueDate)
                .setNextUpdate(Date.from(Instant.now().plus(DAY)))
                .addCRLEntry(revoked.certificate().getSerialNumber(), issueDate, CRLReason.keyCompromise)
                .build(newSigner())
                .getEncoded();
    }

    private ContentSigner newSigner() throws OperatorCreationException {
        return new JcaContentSignerBuilder("SHA256withECDSA").build(keyPair.getPrivate());
    }

    private KeyAndCertificate issueCertificate(Instant expiry, String subject, String... hosts) {
        KeyPair subjectKeyPair = generateKeyPair();
        return new KeyAndCertificate(
                subjectKeyPair.getPrivate(), signCertificate(new X500Name(subject), subjectKeyPair, expiry, hosts));
    }

    private X509Certificate signCertificate(X500Name subject, KeyPair subjectKeyPair, Instant expiry, String... hosts) {
        try {
            X509v3CertificateBuilder builder = new JcaX509v3CertificateBuilder(
                            issuerName,
                            BigInteger.valueOf(lastSerialNumber.incrementAndGet()),
                            Date.from(expiry.minus(DAY.multipliedBy(2))),
                            Date.from(expiry),
                            subject,
                            subjectKeyPair.getPublic())
                    .addExtension(Extension.basicConstraints, true, new BasicConstraints(subjectKeyPair == keyPair));
            if (hosts.length > 0) {
                GeneralName[] names = Arrays.stream(hosts)
                        .map(CertificateAuthority::toAlternativeName)
                        .toArray(GeneralName[]::new);
                builder.addExtension(Extension.subjectAlternativeName, false, new GeneralNames(names));
            }
            if (revocationListUrl != null) {
                var distributionPointName = new DistributionPointName(
                        new GeneralNames(new GeneralName(GeneralName.uniformResourceIdentifier, revocationListUrl)));
                builder.addExtension(Extension.cRLDistributionPoints, false, new CRLDistPoint(new DistributionPoint[] {
                    new DistributionPoint(distributionPointName, null, null)
                }));
            }
            return new JcaX509CertificateConverter().getCertificate(builder.build(newSigner()));
        } catch (GeneralSecurityException | IOException | OperatorCreationException e) {
            throw new IllegalStateException(e);
        }
    }

    private static GeneralName toAlternativeName(String host) {
        boolean isIpLiteral = NetUtil.createByteArrayFromIpAddressString(host) != null;
        return new GeneralName(isIpLiteral ? GeneralName.iPAddress : GeneralName.dNSName, host);
    }

    private static KeyPair generateKeyPair() {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(256);
            return generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static KeyStore newEmptyStore() throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        return store;
    }
}
