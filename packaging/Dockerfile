# From the root of the source: docker build -f packaging/Dockerfile -t suanpan .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --package suanpan

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group suanpan \
    && install -d -o suanpan -g suanpan -m 700 /var/lib/suanpan
COPY --from=build /source/target/release/suanpan /usr/bin/suanpan
USER suanpan
ENV SUANPAN_LISTEN=0.0.0.0:8080 SUANPAN_DATA=/var/lib/suanpan
VOLUME /var/lib/suanpan
EXPOSE 8080
HEALTHCHECK --interval=10s --start-period=2m CMD ["curl", "-fsS", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["suanpan"]
CMD ["serve"]
