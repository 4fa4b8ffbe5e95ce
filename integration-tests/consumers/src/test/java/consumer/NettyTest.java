package consumer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.coord.testkit.CoordEnsemble;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.net.URI;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class NettyTest {
    @Test
    void applicationNettyQueriesEmbeddedServer() throws Exception {
        String version = Channel.class.getPackage().getImplementationVersion();
        assertEquals("4.2.", version.substring(0, 4), version);
        StringBuffer response = new StringBuffer();
        EventLoopGroup eventLoops = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
        try (CoordEnsemble ensemble = CoordEnsemble.start(3)) {
            URI address = URI.create("//" + ensemble.leader().connectString());
            Channel channel = new Bootstrap()
                    .group(eventLoops)
                    .channel(NioSocketChannel.class)
                    .handler(new SimpleChannelInboundHandler<ByteBuf>() {
                        @Override
                        protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
                            response.append(bytes.toString(UTF_8));
                        }
                    })
                    .connect(address.getHost(), address.getPort())
                    .sync()
                    .channel();

            channel.writeAndFlush(Unpooled.copiedBuffer("srvr", UTF_8));

            assertTrue(channel.closeFuture().await(30, TimeUnit.SECONDS));
            assertTrue(response.toString().contains("Mode: leader"), response.toString());
        } finally {
            eventLoops.shutdownGracefully();
        }
    }
}
