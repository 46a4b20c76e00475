# docker build -t lanewise:0.3.3 .                     serves with or without a GPU
# docker build -t lanewise:0.3.3-cpu --target cpu .    leaves out NVRTC

# Debian or Ubuntu. The compiler and the libraries come from environment.yml, not from here.
ARG BUILD_BASE=docker.io/library/debian:12-slim
# Any image with glibc 2.28 or later. Nothing runs in it during the build, so it needs no shell.
ARG RUNTIME_BASE=docker.io/library/debian:12-slim

FROM ${BUILD_BASE} AS build
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates curl
WORKDIR /src
# The tools take a layer of their own, which a change to the sources leaves in the cache.
COPY dev environment.yml ./
COPY tools/*.sh tools/
RUN ./dev run true
COPY . .
RUN --mount=type=cache,id=lanewise-ccache,target=/src/build/ccache ./dev package
RUN mkdir /out /nvrtc \
 && tar --extract --file build/lanewise.tar.gz --directory /out --strip-components 1 \
        lanewise/bin lanewise/lib \
 && mv /out/lib/libnvrtc* /nvrtc

FROM ${RUNTIME_BASE} AS runtime
LABEL org.opencontainers.image.title="Lanewise" \
      org.opencontainers.image.description="A gRPC service for elementwise tensor maths"
COPY --from=build /out /opt/lanewise
ENV PATH=/opt/lanewise/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
    LANEWISE_LISTEN=0.0.0.0:50051 \
    LANEWISE_ADMIN_LISTEN=0.0.0.0:9464
# A number, so that Kubernetes can tell that it is not root.
USER 65532:65532
EXPOSE 50051 9464
# The admin port answers without credentials, whatever gRPC demands.
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["lanewise-server", "--probe", "readyz"]
ENTRYPOINT ["lanewise-server"]

FROM runtime AS cpu
ENV LANEWISE_DEVICE=cpu

FROM runtime AS cuda
COPY --from=build /nvrtc /opt/lanewise/lib
# NVIDIA's container toolkit reads the first. GKE mounts the driver at the second.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64
