# From the repository's root: docker build -f deploy/Dockerfile -t samestep .
FROM rust:1-bookworm AS build
COPY . /samestep
RUN cargo install --locked --path /samestep/crates/samestep-cli --root /usr/local

FROM debian:bookworm-slim
COPY --from=build /usr/local/bin/samestep /usr/local/bin/
USER 65534:65534
EXPOSE 7000/udp 7080/tcp
# It needs SAMESTEP_TOKEN, and either --public or --agones. Keep port 7080 off the internet.
ENTRYPOINT ["samestep", "serve", "--listen", "0.0.0.0:7000", "--api", "0.0.0.0:7080"]
