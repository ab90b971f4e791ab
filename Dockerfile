# One image for every service and for Ray.
#   docker build --tag idiomary .
#   docker build --tag idiomary-gpu --target gpu .
FROM debian:12-slim AS base
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git openssh-client python3-venv tini \
    && rm -rf /var/lib/apt/lists/*
COPY . /opt/source
# KubeRay needs Ray's default extra, and starts Ray from a login shell, which resets PATH.
RUN python3 -m venv /opt/idiomary \
    && /opt/idiomary/bin/pip install --no-cache-dir '/opt/source[cluster,portal]' 'ray[default]' \
    && ln -s /opt/idiomary/bin/idiomary /opt/idiomary/bin/ray /usr/local/bin/
# Kernels are compiled now, and for any processor, since a pod may not run on the one that built its image.
ENV NUMBA_CPU_NAME=generic
RUN /opt/idiomary/bin/python -c 'from idiomary.serving.engines import warm_up; warm_up("cpu")' \
    && chmod -R a+rX /opt/idiomary/lib/python3*/site-packages/idiomary
# Without that file, Ray probes cloud metadata addresses.
RUN useradd --uid 10001 --user-group --create-home idiomary \
    && echo '{}' > /home/idiomary/ray_bootstrap_config.yaml
# Only /tmp needs to be writable.
ENV XDG_CACHE_HOME=/tmp/cache TRITON_CACHE_DIR=/tmp/cache/triton RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=
WORKDIR /tmp
# tini passes signals on, and reaps the processes that git leaves behind.
ENTRYPOINT ["tini", "--", "idiomary"]

FROM base AS gpu
# Triton builds a small C module when it first runs a kernel.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends gcc python3-dev \
    && rm -rf /var/lib/apt/lists/*
RUN /opt/idiomary/bin/pip install --no-cache-dir '/opt/source[torch]'
# Where GKE mounts the driver.
ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib64
USER 10001

FROM base AS cpu
USER 10001
