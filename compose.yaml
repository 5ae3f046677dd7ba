# Not yet run: no container engine was at hand. Settings go in a file named .env; see docs/operating.md.
services:
  portal:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    env_file: .env
    environment:
      DATABASE_URL: postgres://portal@database/portal
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: [data:/data, backups:/backups]
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: portal
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, portal]
      interval: 5s
      start_period: 1m

  proxy:
    image: caddy:2
    restart: unless-stopped
    environment:
      SP_PORTAL_URL: ${SP_PORTAL_URL:?set it in .env}
    ports: ["80:80", "443:443"]
    volumes: [./deploy/Caddyfile:/etc/caddy/Caddyfile:ro, certificates:/data]

volumes:
  data:
  backups:
  database:
  certificates:
