FROM python:3.12-slim

RUN --mount=type=bind,target=/source pip install --no-cache-dir '/source[serve]' \
    && useradd --uid 10001 --no-create-home opinex

USER 10001
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["opinex", "serve", "--host", "0.0.0.0"]
