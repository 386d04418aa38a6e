-- Libraries that Mooncake's wheels leave to the user's system.
return {
  -- C and C++ runtimes
  "libc.so*", "libm.so*", "libresolv.so*", "libgcc_s.so*", "libstdc++.so*", "libffi.so*", "libz.so*", "liblzma.so*",

  -- RDMA and fabrics, which must match the machine's drivers
  "libibverbs.so*", "libmlx5.so*", "libefa.so*", "libfabric.so*", "libaccl_barex.so*", "liburma.so*", "libnuma.so*",
  "libnl-3.so*", "libnl-route-3.so*",

  -- curl, TLS and all that they need
  "libcurl.so*", "libnghttp2.so*", "librtmp.so*", "libssh.so*", "libpsl.so*", "libidn2.so*", "libunistring.so*",
  "libbrotlicommon.so*", "libbrotlidec.so*", "libldap.so*", "liblber.so*", "libsasl2.so*",
  "libssl.so*", "libcrypto.so*", "libgnutls.so*", "libnettle.so*", "libhogweed.so*", "libgmp.so*", "libtasn1.so*",
  "libp11-kit.so*", "libgssapi_krb5.so*", "libkrb5.so*", "libkrb5support.so*", "libk5crypto.so*", "libcom_err.so*",
  "libkeyutils.so*",

  -- CUDA, MUSA and ROCm
  "libcuda.so*", "libcudart.so*", "libmusa.so*", "libmusart.so*",
  "libamdhip64.so*", "libhsa-runtime64.so*", "librocprofiler-register.so*",

  -- PyTorch
  "libc10.so*", "libc10_cuda.so*", "libtorch.so*", "libtorch_cpu.so*", "libtorch_cuda.so*", "libtorch_python.so*",

  -- Ascend
  "ascend_transport*.so", "libascend_dump.so*", "libascend_protobuf.so*", "libascend_trace.so*",
  "libascend_watchdog.so*", "libascendalog.so*", "libascendcl.so*", "libascendcl_impl.so*", "libc_sec.so*",
  "libdavinci_executor.so*", "liberror_manager.so*", "libexe_graph.so*", "libge_common.so*", "libge_common_base.so*",
  "libge_executor.so*", "libgert.so*", "libgraph.so*", "libgraph_base.so*", "libhccl.so*", "libhccl_alg.so*",
  "libhccl_plf.so*", "libhybrid_executor.so*", "libllm_datadist*.so", "liblowering.so*", "libmetadef*.so",
  "libmmpa.so*", "libmsprofiler.so*", "libplatform.so*", "libprofapi.so*", "libqos_manager.so*", "libregister.so*",
  "libruntime.so*", "libruntime_common.so*",
}
