package io.coord.cli;

import io.coord.server.CoordException;
import io.coord.server.internal.backup.Backup;
import io.coord.server.internal.backup.ProgressLogger;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.Set;

/** Downloads a backup from a member's admin server. */
final class BackupDownloader implements Backup.BackupSource {
    private static final String SNAPSHOT_PATH = "/commands/snapshot";
    private static final int TIMEOUT_MILLIS = 60_000;

    private final URI url;
    private final String token;

    BackupDownloader(URI serverUrl, String token) {
        if (!Set.of("http", "https").contains(String.valueOf(serverUrl.getScheme()))
                || serverUrl.getHost() == null
                || serverUrl.getUserInfo() != null) {
            throw new CoordException("--url must have the form http://host:8080");
        }
        if (token.chars().anyMatch(Character::isISOControl)) {
            throw new CoordException("the admin token must be one line without control characters");
        }
        url = toSnapshotUrl(serverUrl);
        this.token = token;
    }

    /**
     * Uses {@link HttpURLConnection} because, unlike the JDK's {@code HttpClient}, it can time out while reading the
     * body.
     */
    @Override
    public void writeTo(OutputStream out) throws IOException {
        HttpURLConnection connection = (HttpURLConnection) url.toURL().openConnection();
        try {
            connection.setRequestMethod("POST");
            connection.setRequestProperty("Authorization", "Bearer " + token);
            connection.setInstanceFollowRedirects(false);
            connection.setConnectTimeout(TIMEOUT_MILLIS);
            connection.setReadTimeout(TIMEOUT_MILLIS);
            int status = connection.getResponseCode();
            if (status != HttpURLConnection.HTTP_OK) {
                boolean denied =
                        status == HttpURLConnection.HTTP_UNAUTHORIZED || status == HttpURLConnection.HTTP_FORBIDDEN;
                throw new CoordException(
                        url + " returned HTTP status " + status + (denied ? "; check the admin token" : ""));
            }
            copyWithProgress(connection.getInputStream(), out);
        } catch (IOException e) {
            throw new IOException("cannot download " + url + ": " + e, e);
        } finally {
            connection.disconnect();
        }
    }

    /**
     * Appends the snapshot command to the path of {@code serverUrl}, which may be a reverse proxy's prefix. A path that
     * already names the command is kept, as for a server with another {@code admin.commandURL}.
     */
    private static URI toSnapshotUrl(URI serverUrl) {
        String path = serverUrl.getRawPath().replaceFirst("/+$", "");
        return URI.create(serverUrl.getScheme() + "://" + serverUrl.getRawAuthority()
                + (path.endsWith("/snapshot") ? path : path + SNAPSHOT_PATH));
    }

    private static void copyWithProgress(InputStream in, OutputStream out) throws IOException {
        ProgressLogger progress = new ProgressLogger("Downloading", "bytes");
        byte[] buffer = new byte[64 * 1024];
        for (int bytesRead; (bytesRead = in.readNBytes(buffer, 0, buffer.length)) > 0; progress.addUnits(bytesRead)) {
            out.write(buffer, 0, bytesRead);
        }
    }
}
