# Copy nothing from sandbox/ into this image: it holds the docs' source and the grader.
WORKDIR /app
