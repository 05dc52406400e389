# A sample installation: Tranche, PostgreSQL with sample data, and SeaweedFS as S3. See docs/deployment.md.
# The default passwords are public. Set DB_PASSWORD, S3_KEY and S3_SECRET before any real data goes in.
name: tranche

services:
  tranche:
    build: .
    environment:
      DB_URL: jdbc:postgresql://postgres:5432/shop
      DB_PASSWORD: &db-password ${DB_PASSWORD:-sample-db-password}
      S3_ENDPOINT: http://seaweedfs:8333
      S3_KEY: &s3-key ${S3_KEY:-sample-s3-key}
      S3_SECRET: &s3-secret ${S3_SECRET:-sample-s3-secret}
      JAVA_OPTS: -Xmx512m
    volumes:
      - project:/project
      - ./compose/config:/project/config:ro
    ports:
      - 127.0.0.1:8080:8080
    # The server takes up to 30 seconds to cancel its runs.
    stop_grace_period: 40s
    depends_on:
      postgres: {condition: service_healthy}
      bucket: {condition: service_completed_successfully}

  postgres:
    image: postgres:15.18-bookworm
    environment:
      POSTGRES_DB: shop
      POSTGRES_USER: tranche
      POSTGRES_PASSWORD: *db-password
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./compose/sample.sql:/docker-entrypoint-initdb.d/sample.sql:ro
    ports:
      - 127.0.0.1:5433:5432
    healthcheck:
      # Over TCP, which stays closed until the sample data is in.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, tranche, -d, shop]
      interval: 3s
      retries: 40

  seaweedfs:
    image: &seaweedfs chrislusf/seaweedfs:4.18
    command:
      - server
      - -dir=/data
      - -master.telemetry=false
      - -master.volumePreallocate=false
      - -master.volumeSizeLimitMB=256
      - -volume.max=100
      # Master, volume server and filer ask for no credentials, so only S3 listens outside the container.
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
    environment:
      # Without these, SeaweedFS lets anyone in.
      AWS_ACCESS_KEY_ID: *s3-key
      AWS_SECRET_ACCESS_KEY: *s3-secret
    volumes:
      - seaweedfs:/data
    ports:
      - 127.0.0.1:8333:8333
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 3s
      retries: 40

  bucket:
    image: *seaweedfs
    network_mode: service:seaweedfs
    entrypoint: [sh, -c, "echo 's3.bucket.create -name lake' | weed shell -master=127.0.0.1:9333"]
    depends_on:
      seaweedfs: {condition: service_healthy}

volumes:
  project:
  postgres:
  seaweedfs:
