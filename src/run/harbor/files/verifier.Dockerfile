RUN apt-get update \
  && apt-get install -y --no-install-recommends chromium fonts-dejavu-core \
  && rm -rf /var/lib/apt/lists/*
COPY . /tests/
RUN chmod +x /tests/pdesk /tests/test.sh && /tests/pdesk --version
