<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.coord</groupId>
    <artifactId>coord-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>coord-compat</artifactId>
  <name>coord-compat</name>
  <description>Runs Curator's tests and ZooKeeper's clients against coord. Not published.</description>

  <properties>
    <skipTests>false</skipTests>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <!-- These tests mostly wait, so many more classes than cores can run at once. -->
    <compat.forks>8</compat.forks>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.coord</groupId>
      <artifactId>coord-testkit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.zookeeper</groupId>
      <artifactId>zookeeper</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.coord</groupId>
      <artifactId>coord-curator-test</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.curator</groupId>
      <artifactId>curator-recipes</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>commons-cli</groupId>
      <artifactId>commons-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
      <scope>test</scope>
    </dependency>

    <!-- Curator's tests, and what they need. -->
    <dependency>
      <groupId>org.apache.curator</groupId>
      <artifactId>curator-framework</artifactId>
      <version>${curator.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.curator</groupId>
      <artifactId>curator-recipes</artifactId>
      <version>${curator.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-math</artifactId>
      <version>2.2</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.dataformat</groupId>
      <artifactId>jackson-dataformat-yaml</artifactId>
      <version>2.23.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>java-clients</id>
            <phase>generate-test-resources</phase>
            <goals>
              <goal>copy</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}/java-clients</outputDirectory>
              <artifactItems>
                <artifactItem>
                  <groupId>org.apache.zookeeper</groupId>
                  <artifactId>zookeeper</artifactId>
                  <version>3.4.14</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.apache.zookeeper</groupId>
                  <artifactId>zookeeper</artifactId>
                  <version>3.5.10</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.apache.zookeeper</groupId>
                  <artifactId>zookeeper-jute</artifactId>
                  <version>3.5.10</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.apache.zookeeper</groupId>
                  <artifactId>zookeeper</artifactId>
                  <version>3.6.4</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.apache.zookeeper</groupId>
                  <artifactId>zookeeper-jute</artifactId>
                  <version>3.6.4</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.apache.zookeeper</groupId>
                  <artifactId>zookeeper</artifactId>
                  <version>3.7.2</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.apache.zookeeper</groupId>
                  <artifactId>zookeeper-jute</artifactId>
                  <version>3.7.2</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.apache.zookeeper</groupId>
                  <artifactId>zookeeper</artifactId>
                  <version>3.8.4</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.apache.zookeeper</groupId>
                  <artifactId>zookeeper-jute</artifactId>
                  <version>3.8.4</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.apache.zookeeper</groupId>
                  <artifactId>zookeeper</artifactId>
                  <version>${zookeeper.version}</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.apache.zookeeper</groupId>
                  <artifactId>zookeeper-jute</artifactId>
                  <version>${zookeeper.version}</version>
                </artifactItem>
              </artifactItems>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <dependenciesToScan>
            <dependency>org.apache.curator:*:test-jar</dependency>
          </dependenciesToScan>
          <excludesFile>curator-exclusions.txt</excludesFile>
          <forkCount>${compat.forks}</forkCount>
          <!-- Curator's tests leak system properties and threads. -->
          <reuseForks>false</reuseForks>
          <forkedProcessTimeoutInSeconds>900</forkedProcessTimeoutInSeconds>
          <!-- Some depend on sleep timing. The totals count a test that needed a rerun as a flake. -->
          <rerunFailingTestsCount>2</rerunFailingTestsCount>
          <redirectTestOutputToFile>true</redirectTestOutputToFile>
          <argLine>
            ${test.jvm.flags}
            "-Djdk.net.hosts.file=${project.basedir}/src/test/clients/hosts"
            --add-opens java.base/java.lang=ALL-UNNAMED
            --add-opens java.base/java.net=ALL-UNNAMED
            --add-opens java.base/java.util=ALL-UNNAMED
            --add-opens java.base/java.util.concurrent=ALL-UNNAMED
          </argLine>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
