# From the repository's root: docker build -f deploy/Dockerfile -t crewlist .
FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    cargo build --locked --release --package crewlist-server \
    && cp target/release/crewlist-server /

# No shell and no Postgres: the image needs DATABASE_URL.
FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /crewlist-server /usr/local/bin/
ENV CREWLIST_LISTEN=0.0.0.0:8080
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["crewlist-server"]
