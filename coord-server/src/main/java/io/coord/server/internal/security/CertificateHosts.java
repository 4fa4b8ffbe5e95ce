package io.coord.server.internal.security;

import io.netty.util.NetUtil;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.naming.ldap.Rdn;

/** Extracts and matches the host names of a certificate, with no forward or reverse DNS lookup. */
public final class CertificateHosts {
    private static final Integer SAN_DNS_NAME = 2;
    private static final Integer SAN_IP_ADDRESS = 7;

    private CertificateHosts() {}

    /** Returns the DNS and IP subject alternative names or, if there are none, the most specific common name. */
    public static List<String> of(X509Certificate certificate)
            throws CertificateParsingException, InvalidNameException {
        List<String> names = new ArrayList<>();
        Collection<List<?>> alternativeNames = certificate.getSubjectAlternativeNames();
        if (alternativeNames != null) {
            for (List<?> alternativeName : alternativeNames) {
                if (SAN_DNS_NAME.equals(alternativeName.get(0)) || SAN_IP_ADDRESS.equals(alternativeName.get(0))) {
                    names.add(alternativeName.get(1).toString());
                }
            }
        }
        if (names.isEmpty()) {
            for (Rdn rdn : new LdapName(certificate.getSubjectX500Principal().getName()).getRdns()) {
                if (rdn.getType().equalsIgnoreCase("CN")) {
                    names = List.of(rdn.getValue().toString());
                }
            }
        }
        return names;
    }

    /**
     * Returns whether the certificate's {@code name} matches {@code host}. A wildcard matches exactly one leftmost
     * label, and never part of an IP address.
     */
    public static boolean matches(String name, String host) {
        byte[] hostAddress = NetUtil.createByteArrayFromIpAddressString(host);
        if (hostAddress != null) {
            return Arrays.equals(hostAddress, NetUtil.createByteArrayFromIpAddressString(name));
        }
        String pattern = canonicalizeName(name);
        String canonicalHost = canonicalizeName(host);
        int firstDotIndex = canonicalHost.indexOf('.');
        return pattern.equals(canonicalHost)
                || (firstDotIndex > 0 && pattern.equals("*" + canonicalHost.substring(firstDotIndex)));
    }

    private static String canonicalizeName(String name) {
        return (name.endsWith(".") ? name.substring(0, name.length() - 1) : name).toLowerCase(Locale.ROOT);
    }
}
