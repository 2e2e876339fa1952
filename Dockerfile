# docker build --build-arg VERSION=v1.2.0 -t coordigent:v1.2.0 .
FROM --platform=$BUILDPLATFORM golang:1.26.8 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION=dev
RUN CGO_ENABLED=0 GOOS=linux GOARCH=$TARGETARCH go build -trimpath -o /out/coord \
      -ldflags "-s -w -X github.com/coordigent/coordigent/internal/version.stamped=$VERSION" ./cmd/coord \
    && mkdir -p /out/state/coordigent

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/coord /usr/local/bin/coord
# A new volume takes its owner from this folder, the only one that is written to.
COPY --from=build --chown=65532:65532 /out/state /var/lib
USER 65532:65532
ENV PATH=/usr/local/bin \
    HOME=/var/lib/coordigent \
    COORD_HOME=/var/lib/coordigent \
    COORD_LISTEN=0.0.0.0:4242
VOLUME /var/lib/coordigent
EXPOSE 4242
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["coord", "ready"]
ENTRYPOINT ["coord"]
CMD ["serve"]
