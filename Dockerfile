# The review page and the API. UNTESTED: this image has not been built.
#
#   docker build -t unsee .
#   docker run --rm -p 127.0.0.1:8765:8765 -e UNSEE_TOKEN unsee
#
# UNSEE_TOKEN must have 16 characters or more. The image holds x264 and x265, which are under the GPL.
FROM python:3.13-slim

# RapidOCR brings the build of OpenCV that needs these.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgl1 libglib2.0-0 \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml README.md LICENSE /unsee/
COPY src /unsee/src
RUN pip install --no-cache-dir "/unsee[serve,text]" && useradd --create-home unsee

USER unsee
# The face model is fetched now, so that the container needs no network.
RUN python -c "import unsee; unsee.load(kinds='all')"

EXPOSE 8765
HEALTHCHECK CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8765/healthz')"]
ENTRYPOINT ["unsee", "serve", "--host", "0.0.0.0"]
