package io.coord.server.internal.admin.http;

import io.coord.server.internal.admin.AdminQueryService;
import io.coord.server.internal.executor.FatalErrors;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.timeout.IdleStateEvent;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Handles a single request and then closes the connection. The request body is never read. */
final class AdminHttpHandler extends SimpleChannelInboundHandler<HttpObject> {
    private static final Logger LOG = LoggerFactory.getLogger(AdminHttpHandler.class);
    private static final int DOWNLOAD_CHUNK_BYTES = 256 << 10;

    /** Maps a request to its response. */
    @FunctionalInterface
    interface RequestRouter {
        CompletableFuture<AdminResponse> route(HttpRequest request, InetAddress remoteAddress)
                throws HttpStatusException;
    }

    private final RequestRouter router;
    private final Executor blockingExecutor;
    private boolean requestReceived;

    AdminHttpHandler(RequestRouter router, Executor blockingExecutor) {
        this.router = router;
        this.blockingExecutor = blockingExecutor;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpObject message) {
        if (message instanceof HttpRequest request && !requestReceived) {
            requestReceived = true;
            Channel channel = context.channel();
            handleRequest(request, ((InetSocketAddress) channel.remoteAddress()).getAddress())
                    .exceptionally(failure -> AdminResponse.ofError(
                            HttpResponseStatus.SERVICE_UNAVAILABLE, AdminQueryService.toErrorMessage(failure)))
                    .thenAccept(response -> sendResponse(channel, response));
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof IdleStateEvent) {
            context.close();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        FatalErrors.escalateIfOutOfMemory(cause);
        LOG.debug("Admin connection failed", cause);
        context.close();
    }

    private CompletableFuture<AdminResponse> handleRequest(HttpRequest request, InetAddress remoteAddress) {
        try {
            if (request.decoderResult().isFailure()) {
                throw new HttpStatusException(HttpResponseStatus.BAD_REQUEST, "The request is malformed or too large");
            }
            return router.route(request, remoteAddress);
        } catch (HttpStatusException e) {
            return CompletableFuture.completedFuture(e.getResponse());
        } catch (IllegalArgumentException e) {
            return CompletableFuture.completedFuture(
                    AdminResponse.ofError(HttpResponseStatus.BAD_REQUEST, "The URI or a query parameter is malformed"));
        }
    }

    private void sendResponse(Channel channel, AdminResponse response) {
        switch (response) {
            case AdminResponse.Buffered buffered -> {
                HttpResponse message = new DefaultFullHttpResponse(
                        HttpVersion.HTTP_1_1, buffered.status(), Unpooled.wrappedBuffer(buffered.body()));
                HttpUtil.setContentLength(message, buffered.body().length);
                channel.writeAndFlush(addStandardHeaders(message, buffered.contentType()))
                        .addListener(ChannelFutureListener.CLOSE);
            }
            case AdminResponse.Streamed streamed -> blockingExecutor.execute(() -> sendStreamed(channel, streamed));
        }
    }

    private static void sendStreamed(Channel channel, AdminResponse.Streamed streamed) {
        HttpResponse responseHead = new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK);
        HttpUtil.setTransferEncodingChunked(responseHead, true);
        streamed.headers().forEach(responseHead.headers()::set);
        channel.write(addStandardHeaders(responseHead, "application/octet-stream"));
        try {
            OutputStream out = new BufferedOutputStream(new ChannelOutputStream(channel), DOWNLOAD_CHUNK_BYTES);
            streamed.body().writeTo(out);
            out.flush();
            channel.writeAndFlush(LastHttpContent.EMPTY_LAST_CONTENT).addListener(ChannelFutureListener.CLOSE);
        } catch (IOException | RuntimeException e) {
            // The missing last chunk tells the client that the file is incomplete.
            LOG.warn("Backup download to {} was aborted: {}", channel.remoteAddress(), e.getMessage());
            channel.close();
        }
    }

    private static HttpResponse addStandardHeaders(HttpResponse message, String contentType) {
        message.headers()
                .set(HttpHeaderNames.CONTENT_TYPE, contentType)
                .set(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE)
                .set(HttpHeaderNames.CACHE_CONTROL, HttpHeaderValues.NO_STORE)
                .set(
                        HttpHeaderNames.CONTENT_SECURITY_POLICY,
                        "default-src 'self'; img-src data:; frame-ancestors 'none'")
                .set("X-Content-Type-Options", "nosniff");
        return message;
    }

    /** Blocks until each write completes, so that a slow client causes no buffering. */
    private static final class ChannelOutputStream extends OutputStream {
        private final Channel channel;

        ChannelOutputStream(Channel channel) {
            this.channel = channel;
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            ChannelFuture writeFuture = channel.writeAndFlush(
                            new DefaultHttpContent(Unpooled.wrappedBuffer(bytes, offset, length)))
                    .awaitUninterruptibly();
            if (!writeFuture.isSuccess()) {
                throw new IOException("the connection closed", writeFuture.cause());
            }
        }
    }
}
