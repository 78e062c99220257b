# Build from the repository's root: docker build -f orchestrator/Dockerfile .
ARG NODE_IMAGE=node:22-bookworm-slim
ARG PYTHON_IMAGE=python:3.12-slim-bookworm

FROM ${NODE_IMAGE} AS dashboard
WORKDIR /source/frontend
COPY frontend/package.json frontend/package-lock.json frontend/.npmrc ./
RUN npm ci --omit=dev --ignore-scripts --no-audit
COPY frontend/ ./
RUN npm run build

FROM ${PYTHON_IMAGE}
# The PDF quotes answers in any script. Empty leaves the fonts out.
ARG FONTS="fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji"
RUN if [ -n "$FONTS" ]; then \
        apt-get update \
        && apt-get install -y --no-install-recommends $FONTS \
        && rm -rf /var/lib/apt/lists/*; \
    fi
COPY . /source
COPY --from=dashboard /source/orchestrator/bakeoff/server/dashboard /source/orchestrator/bakeoff/server/dashboard
# Without frontend/, the wheel takes the dashboard as it was built above.
RUN rm -rf /source/frontend \
    && python -m pip install --no-cache-dir --root-user-action=ignore /source \
    && rm -rf /source

# It stays root, since whoever holds the Docker socket is root in any case.
ENV BAKEOFF_HOME=/data OLLAMA_MODELS=/models PYTHONUNBUFFERED=1
EXPOSE 8377
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["python", "-I", "-S", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8377); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
CMD ["bakeoff", "serve", "--host", "0.0.0.0", "--port", "8377"]
