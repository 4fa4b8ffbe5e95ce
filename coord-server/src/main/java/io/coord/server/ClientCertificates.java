package io.coord.server;

/** Whether a TLS client must present a certificate ({@code ssl.clientAuth}). */
public enum ClientCertificates {
    /** A certificate is required: a client without a trusted certificate is rejected. */
    NEED,
    /** A certificate is optional, but a client that presents an untrusted one is rejected. */
    WANT,
    /** The server does not request a certificate. */
    NONE
}
