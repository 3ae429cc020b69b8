# One image for the command line, a Ray head and a Ray worker: see docs/install.md.
FROM node:22-bookworm-slim AS node

FROM python:3.11-slim-bookworm

# Debian keeps only the current version of each package, so a pinned one would soon not install.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        bubblewrap chromium-headless-shell fontconfig fonts-liberation fonts-noto-cjk fonts-noto-color-emoji tini \
        g++ make \
    && rm -rf /var/lib/apt/lists/*

# Debian's Node.js 18 is too old for current build tools.
COPY --from=node /usr/local/bin/node /usr/local/bin/node
COPY --from=node /usr/local/lib/node_modules/npm /usr/local/lib/node_modules/npm
# With g++ and make, the headers compile a back end's native packages, such as sqlite3.
COPY --from=node /usr/local/include/node /usr/local/include/node
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm

COPY . /opt/evalray
# KubeRay's health probes and `ray job submit` need Ray's default extra, whose version the constraints pin.
# hadolint ignore=DL3013
RUN pip install --no-cache-dir --compile --constraint /opt/evalray/constraints.txt /opt/evalray 'ray[default]' \
    && useradd --create-home --uid 1000 evalray \
    # Open to every user, since the one who owns a mounted folder need not be 1000.
    && install -d -m 1777 -o evalray -g evalray /data /cache /home/evalray \
    # Without this file, `ray start` asks the clouds' metadata addresses where it is.
    && echo '{}' >/home/evalray/ray_bootstrap_config.yaml

ENV HOME=/home/evalray XDG_CACHE_HOME=/cache
# `ray start` listens on every interface, so it must have a token. By default it also lets any program starve its workers.
ENV RAY_AUTH_MODE=token RAY_USAGE_STATS_ENABLED=0 RAY_worker_niceness=0
USER 1000
WORKDIR /data
# An init reaps the processes that a browser leaves when it is killed.
ENTRYPOINT ["tini", "--"]
CMD ["evalray", "--help"]
