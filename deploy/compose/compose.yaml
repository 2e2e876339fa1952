# One gateway and a durable Redis. Copy env.example to .env, fill it in, and run:
#   docker compose up --detach --build
name: coordigent

services:
  gateway:
    build:
      context: ../..
      args:
        VERSION: ${VERSION:-dev}
    env_file: .env
    environment:
      COORD_DECIDE_FROM: ${COORD_DECIDE_FROM:-chat}
      COORD_PEOPLE: ${COORD_PEOPLE:?list the team in .env, as alice=slack:U01,bob=slack:U02}
      COORD_ADMIN_TOKEN: ${COORD_ADMIN_TOKEN:?set it in .env, from openssl rand -hex 32}
      COORD_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env, from openssl rand -hex 32}@redis:6379/0
    ports:
      - 127.0.0.1:4242:4242 # plain HTTP, so put a proxy that adds TLS in front
    volumes:
      - gateway:/var/lib/coordigent
    networks: [default, store]
    depends_on:
      redis:
        condition: service_healthy
    restart: unless-stopped
    stop_grace_period: 30s
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  redis:
    image: redis:7.4-alpine
    user: redis
    command:
      - redis-server
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --maxmemory
      - 512mb
      - --maxmemory-policy
      - noeviction
      - --requirepass
      - ${REDIS_PASSWORD:?set it in .env, from openssl rand -hex 32}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      start_period: 60s
    volumes:
      - redis:/data
    networks: [store]
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

networks:
  store:
    internal: true

volumes:
  gateway:
  redis:
