# docs/deployment.md explains the variables, the login link and the files for GPUs.
name: bakeoff

services:
  orchestrator:
    build:
      context: .
      dockerfile: orchestrator/Dockerfile
    init: true
    restart: unless-stopped
    # Time to end a run and remove its containers.
    stop_grace_period: 30s
    # So that runs record the host's name and not the container's.
    uts: host
    environment:
      - BAKEOFF_TOKEN
      - BAKEOFF_OLLAMA_IMAGE
      - BAKEOFF_API_KEYS
      - BAKEOFF_STALL_SECONDS
      - BAKEOFF_REQUEST_SECONDS
      - HF_TOKEN
    extra_hosts:
      - host.docker.internal:host-gateway
    volumes:
      - data:/data
      - type: bind
        source: ${BAKEOFF_DOCKER_SOCKET:-/var/run/docker.sock}
        target: /var/run/docker.sock
        bind:
          create_host_path: false
      - type: bind
        source: ${OLLAMA_MODELS:-~/.ollama/models}
        target: /models
        bind:
          # Docker would make it as root, and your own Ollama could then not write to it.
          create_host_path: false
    security_opt:
      - no-new-privileges
      - label=disable

  nginx:
    image: nginx:1.28-alpine
    command: ["nginx", "-c", "/etc/bakeoff/nginx.conf"]
    restart: unless-stopped
    depends_on:
      - orchestrator
    ports:
      - ${BAKEOFF_ADDRESS:-127.0.0.1}:${BAKEOFF_PORT:-8377}:8080
    volumes:
      - ./nginx:/etc/bakeoff:ro,z
    user: nobody
    read_only: true
    tmpfs:
      - /nginx-tmp
    cap_drop:
      - ALL
    healthcheck:
      test: ["CMD", "wget", "-q", "-O", "/dev/null", "http://127.0.0.1:8080/healthz"]
      interval: 10s
      timeout: 5s
      start_period: 60s

volumes:
  data:
