<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!--
    Applications that know coord only by its installed artifacts. Run them with the script beside this file. None has an
    exclusion or a BOM, because users must not need one.
  -->
  <groupId>consumer</groupId>
  <artifactId>consumers</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <modules>
    <module>no-client</module>
    <module>client-first</module>
    <module>coord-first</module>
    <module>curator</module>
    <module>netty-4.2</module>
  </modules>

  <properties>
    <maven.compiler.release>25</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <coord.version>0.1.0-SNAPSHOT</coord.version>
    <zookeeper.version>3.9.6</zookeeper.version>
  </properties>

  <dependencies>
    <dependency>
      <!-- JUnit 5 on purpose: coord's own tests cover CoordExtension under JUnit 6. -->
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.14.5</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <testSourceDirectory>../src/test/java</testSourceDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
        <configuration>
          <testIncludes>
            <testInclude>consumer/EnsembleTest.java</testInclude>
            <testInclude>consumer/${consumer.tests}.java</testInclude>
          </testIncludes>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.7.0</version>
        <configuration>
          <argLine>-XX:+UseSerialGC -XX:TieredStopAtLevel=1</argLine>
          <failIfNoTests>true</failIfNoTests>
          <forkedProcessTimeoutInSeconds>180</forkedProcessTimeoutInSeconds>
          <systemPropertyVariables>
            <coord.jar>${project.basedir}/../../../coord-server/target/coord.jar</coord.jar>
            <expected.zookeeper>${zookeeper.version}</expected.zookeeper>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
