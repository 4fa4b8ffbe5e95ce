<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>consumer</groupId>
    <artifactId>consumers</artifactId>
    <version>1</version>
  </parent>

  <artifactId>netty-4.2</artifactId>
  <description>Uses its own Netty 4.2.</description>

  <properties>
    <consumer.tests>NettyTest</consumer.tests>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.coord</groupId>
      <artifactId>coord-server</artifactId>
      <version>${coord.version}</version>
    </dependency>
    <dependency>
      <groupId>io.coord</groupId>
      <artifactId>coord-testkit</artifactId>
      <version>${coord.version}</version>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-transport</artifactId>
      <version>4.2.22.Final</version>
    </dependency>
  </dependencies>
</project>
