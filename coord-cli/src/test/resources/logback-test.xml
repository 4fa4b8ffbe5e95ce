<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level [%thread] %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="io.coord" level="${coord.log:-ERROR}"/>
  <root level="WARN">
    <appender-ref ref="console"/>
  </root>
</configuration>
