package io.coord.server.internal.transport;

import io.netty.channel.ChannelFactory;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.ResourceLeakDetector;
import java.util.concurrent.ThreadFactory;

/** A Netty transport: an event loop implementation and its channel types. */
public enum NettyTransport {
    /** Linux's epoll, through Netty's native library. */
    EPOLL {
        @Override
        public EventLoopGroup newEventLoopGroup(int threadCount, ThreadFactory threadFactory) {
            return new MultiThreadIoEventLoopGroup(threadCount, threadFactory, EpollIoHandler.newFactory());
        }

        @Override
        public ChannelFactory<ServerSocketChannel> getServerChannelFactory() {
            return EpollServerSocketChannel::new;
        }

        @Override
        public ChannelFactory<SocketChannel> getSocketChannelFactory() {
            return EpollSocketChannel::new;
        }
    },

    /** The JDK's selector, which works everywhere. */
    NIO {
        @Override
        public EventLoopGroup newEventLoopGroup(int threadCount, ThreadFactory threadFactory) {
            return new MultiThreadIoEventLoopGroup(threadCount, threadFactory, NioIoHandler.newFactory());
        }

        @Override
        public ChannelFactory<ServerSocketChannel> getServerChannelFactory() {
            return NioServerSocketChannel::new;
        }

        @Override
        public ChannelFactory<SocketChannel> getSocketChannelFactory() {
            return NioSocketChannel::new;
        }
    };

    /**
     * Returns EPOLL if the JVM grants this module native access and the native library loads; otherwise NIO. Loading the
     * library without native access would make the JVM print a warning.
     */
    public static NettyTransport detect() {
        return NettyTransport.class.getModule().isNativeAccessEnabled() && Epoll.isAvailable() ? EPOLL : NIO;
    }

    /**
     * Disables Netty's leak detector for the whole JVM. It samples stack traces, and its wrappers make every buffer call
     * site polymorphic.
     */
    public static void disableLeakDetection() {
        ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.DISABLED);
    }

    /** Creates an event loop group, which the caller must shut down. */
    public abstract EventLoopGroup newEventLoopGroup(int threadCount, ThreadFactory threadFactory);

    /** Returns the factory of listening channels. */
    public abstract ChannelFactory<ServerSocketChannel> getServerChannelFactory();

    /** Returns the factory of outgoing channels. */
    public abstract ChannelFactory<SocketChannel> getSocketChannelFactory();
}
