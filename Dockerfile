FROM maven:3.9.9-eclipse-temurin-17 AS build
WORKDIR /build
COPY . .
RUN --mount=type=cache,target=/root/.m2 \
    mvn -B -ntp -q -Dmaven.test.skip=true package \
    && mkdir distribution \
    && tar xzf target/tranche-*.tar.gz -C distribution --strip-components=1

FROM eclipse-temurin:17.0.15_6-jre-jammy
RUN useradd --uid 10001 --create-home tranche && install -d -o tranche -g tranche /project
COPY --from=build /build/distribution /opt/tranche
ENV PATH=/opt/tranche/bin:$PATH
USER 10001
WORKDIR /project
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["wget", "-q", "-O", "/dev/null", "http://127.0.0.1:8080/health"]
ENTRYPOINT ["tranche"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8080"]
