# A coordinator or a worker. Add the toolchains that your cases need to the list of packages.
FROM node:22-trixie-slim AS packed
WORKDIR /source
COPY . .
RUN npm ci --ignore-scripts --no-audit --no-fund && npm pack --pack-destination /tmp

FROM node:22-trixie-slim
RUN apt-get update && apt-get install --yes --no-install-recommends \
      bubblewrap build-essential ca-certificates ccache git python3 python3-pip python3-pytest python3-venv \
    && rm -rf /var/lib/apt/lists/*
COPY --from=packed /tmp/patchassay-*.tgz /tmp/
RUN npm install --global --ignore-scripts /tmp/patchassay-*.tgz && install -d -o node /cache /bench
# Overlays do not work on top of the container's own overlay.
VOLUME /cache
ENV PATCHASSAY_CACHE=/cache
USER node
WORKDIR /bench
ENTRYPOINT ["patchassay"]
