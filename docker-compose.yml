# Copy .env.example to .env and fill it in, then: docker compose up --build --wait
# docs/production.md has the rest.
name: portaria

x-portaria: &portaria
  build: .
  env_file: .env
  environment:
    PORTARIA_PUBLIC_URL: ${PORTARIA_PUBLIC_URL:?set it in .env}
    PORTARIA_SECRET_KEY: ${PORTARIA_SECRET_KEY:?set it in .env}
    PORTARIA_ENCRYPTION_KEYS: ${PORTARIA_ENCRYPTION_KEYS:?set it in .env}
    # A proxy on the host, or in this project, connects from the project's own network.
    PORTARIA_TRUSTED_PROXIES: ${PORTARIA_TRUSTED_PROXIES:-${SUBNET:-172.29.84.0/24}}
    DATABASE_URL: postgres://portaria:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/portaria
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
  user: portaria
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  # Longer than a call's deadline (PORTARIA_CALL_SECONDS, 50) and the last flush of the call log,
  # or that deadline and a worker's 20-second turn at a change set.
  stop_grace_period: ${STOP_GRACE_SECONDS:-75}s
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}
  logging: &logging
    driver: local # rotates its files

services:
  migrate:
    <<: *portaria
    command: [portaria, migrate, --no-input]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *portaria
    command: [portaria, serve, --host, 0.0.0.0, --port, "8000", --workers, "${WEB_WORKERS:-4}"]
    ports: ["127.0.0.1:${WEB_PORT:-8000}:8000"]
    healthcheck:
      test: [CMD, python, -c, "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]
      interval: 10s
      timeout: 5s
      start_period: 60s

  worker:
    <<: *portaria
    # It sends change sets, so it must reach every upstream that web does.
    # A new child for each task gives back the memory that an import took.
    command: [celery, --app, gateway, --quiet, worker, --concurrency, "2", --max-tasks-per-child, "1"]
    healthcheck:
      test: [CMD-SHELL, 'celery --app gateway inspect ping --timeout 5 --destination "celery@$$(hostname)"']
      interval: 60s
      timeout: 30s
      start_period: 60s

  beat:
    <<: *portaria
    command: [celery, --app, gateway, --quiet, beat]
    volumes: ["beat:/data"]
    healthcheck:
      # Beat saves its schedule every three minutes.
      test: [CMD-SHELL, 'find "$$PORTARIA_DATA_DIR" -name "beat-schedule*" -mmin -10 | grep -q .']
      interval: 30s
      start_period: 60s

  postgres:
    image: postgres:17
    user: postgres
    environment:
      POSTGRES_USER: portaria
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 256mb
    restart: unless-stopped
    logging: *logging
    healthcheck:
      # Over TCP, as the image first starts a server of its own on the socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, portaria]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:7
    user: redis
    command: [redis-server, --appendonly, "yes", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    volumes: ["redis:/data"]
    restart: unless-stopped
    logging: *logging
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      start_period: 30s

networks:
  default:
    ipam:
      config: [{subnet: "${SUBNET:-172.29.84.0/24}"}]

volumes:
  beat:
  postgres:
  redis:
