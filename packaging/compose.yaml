# The split shape: a process and a database for each service, with gRPC and RabbitMQ between them.
# Secrets and further SUANPAN_* options go in .env beside this file; see docs/installing.md.
name: suanpan

x-options: &options
  SUANPAN_CLUSTER_SECRET: ${SUANPAN_CLUSTER_SECRET:?put it in .env}
  SUANPAN_BROKER: amqp://suanpan:${RABBITMQ_PASSWORD:?put it in .env}@rabbitmq/shop
  SUANPAN_REMOTE: "\
    member=http://member:9090,\
    product=http://product:9090,\
    cart=http://cart:9090,\
    promotion=http://promotion:9090,\
    order=http://order:9090,\
    shipping=http://shipping:9090,\
    admin=http://admin:9090,\
    records=http://records:9090,\
    printing=http://printing:9090"

x-service-options: &service-options
  <<: *options
  SUANPAN_GRPC_LISTEN: 0.0.0.0:9090

x-process: &process
  image: suanpan
  pull_policy: never
  env_file: .env
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    postgres: { condition: service_healthy }
    rabbitmq: { condition: service_started }

services:
  gateway:
    <<: *process
    environment:
      <<: *options
      SUANPAN_SERVICE: gateway
    ports: ["127.0.0.1:8080:8080"]
  member:
    <<: *process
    environment:
      <<: *service-options
      SUANPAN_SERVICE: member
      SUANPAN_DATABASE: postgres://suanpan:${POSTGRES_PASSWORD}@postgres/member?sslmode=disable
  product:
    <<: *process
    environment:
      <<: *service-options
      SUANPAN_SERVICE: product
      SUANPAN_DATABASE: postgres://suanpan:${POSTGRES_PASSWORD}@postgres/product?sslmode=disable
  cart:
    <<: *process
    environment:
      <<: *service-options
      SUANPAN_SERVICE: cart
      SUANPAN_DATABASE: postgres://suanpan:${POSTGRES_PASSWORD}@postgres/cart?sslmode=disable
  promotion:
    <<: *process
    environment:
      <<: *service-options
      SUANPAN_SERVICE: promotion
      SUANPAN_DATABASE: postgres://suanpan:${POSTGRES_PASSWORD}@postgres/promotion?sslmode=disable
  order:
    <<: *process
    environment:
      <<: *service-options
      SUANPAN_SERVICE: order
      SUANPAN_DATABASE: postgres://suanpan:${POSTGRES_PASSWORD}@postgres/order?sslmode=disable
  shipping:
    <<: *process
    environment:
      <<: *service-options
      SUANPAN_SERVICE: shipping
      SUANPAN_DATABASE: postgres://suanpan:${POSTGRES_PASSWORD}@postgres/shipping?sslmode=disable
  admin:
    <<: *process
    environment:
      <<: *service-options
      SUANPAN_SERVICE: admin
      SUANPAN_DATABASE: postgres://suanpan:${POSTGRES_PASSWORD}@postgres/admin?sslmode=disable
  records:
    <<: *process
    environment:
      <<: *service-options
      SUANPAN_SERVICE: records
      SUANPAN_DATABASE: postgres://suanpan:${POSTGRES_PASSWORD}@postgres/records?sslmode=disable
  printing:
    <<: *process
    environment:
      <<: *service-options
      SUANPAN_SERVICE: printing
      SUANPAN_DATABASE: postgres://suanpan:${POSTGRES_PASSWORD}@postgres/printing?sslmode=disable

  postgres:
    image: postgres:17
    # Nine services take up to 16 connections each.
    command: [postgres, -c, max_connections=200]
    restart: unless-stopped
    environment:
      POSTGRES_USER: suanpan
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put it in .env}
    configs:
      - { source: databases, target: /docker-entrypoint-initdb.d/databases.sql }
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which opens only after the databases are created.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, suanpan]
      interval: 5s
      start_period: 1m
  rabbitmq:
    image: rabbitmq:4
    # RabbitMQ finds its queues by the host's name.
    hostname: rabbitmq
    restart: unless-stopped
    environment:
      RABBITMQ_DEFAULT_USER: suanpan
      RABBITMQ_DEFAULT_PASS: ${RABBITMQ_PASSWORD}
      RABBITMQ_DEFAULT_VHOST: shop
    volumes: ["rabbitmq:/var/lib/rabbitmq"]

configs:
  databases:
    content: |
      CREATE DATABASE "member";
      CREATE DATABASE "product";
      CREATE DATABASE "cart";
      CREATE DATABASE "promotion";
      CREATE DATABASE "order";
      CREATE DATABASE "shipping";
      CREATE DATABASE "admin";
      CREATE DATABASE "records";
      CREATE DATABASE "printing";

volumes:
  postgres:
  rabbitmq:
