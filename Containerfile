# docker build -f Containerfile -t scova .        See docs/installing.md.
FROM python:3.13-slim

# For example: --build-arg EXTRAS=shares,browser --build-arg PACKAGES="chromium-headless-shell tesseract-ocr"
ARG EXTRAS=""
ARG PACKAGES=""

RUN if [ -n "$PACKAGES" ]; then \
        apt-get update && apt-get install -y --no-install-recommends $PACKAGES && rm -r /var/lib/apt/lists; \
    fi

COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir "/source${EXTRAS:+[$EXTRAS]}" && rm -r /source

RUN useradd --system --uid 10001 --create-home --home-dir /data scova
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000

ENTRYPOINT ["scova"]
CMD ["serve", "--host", "0.0.0.0"]
