# Not yet built or run: no container engine was at hand.
FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/sp-portal \
    && /opt/sp-portal/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.11-slim
RUN useradd --system --uid 10001 sp-portal && install -d -o sp-portal -m 700 /data /backups
COPY --from=build /opt/sp-portal /opt/sp-portal
ENV PATH=/opt/sp-portal/bin:$PATH SP_PORTAL_HOME=/data SP_PORTAL_LOG_FORMAT=json
USER sp-portal
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=5m CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["sp-portal"]
CMD ["serve", "--host", "0.0.0.0"]
