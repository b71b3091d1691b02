FROM --platform=@PLATFORM@ @IMAGE@
USER root
# The agent and the verifier need the same runtimes, or an app that worked could not be started.
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates curl git jq lsof procps python3 python3-pip python3-venv \
  && rm -rf /var/lib/apt/lists/*
