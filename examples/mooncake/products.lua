-- Adds to a wheel what Mooncake's build tree holds, with the Python files that go with each part.
return function(w, build, py)
  -- Adds files to the package, and tells whether there were any.
  local function add(from, files)
    files.from, files.into, files.flatten, files.replace = from, "mooncake", true, true
    return #w:add(files) > 0
  end
  local source, engine = "mooncake-integration", path.join(build, "mooncake-transfer-engine")

  add(source, { "fabric_allocator_utils.py" })
  add(build, { "mooncake-integration/engine" .. py.ext_suffix, as = "engine.so" })
  add(build, { "mooncake-common/libasio.so", "mooncake-transfer-engine/example/transfer_engine_bench" })
  if add(build, { "mooncake-integration/store" .. py.ext_suffix, as = "store.so", optional = true }) then
    add(build, { "mooncake-store/src/mooncake_{master,client}" })
    add(source, { "store/async_store.py" })
  end
  add(build, {
    "mooncake-common/{src/libmooncake_common,etcd/libetcd_wrapper,k8s-lease/libk8s_lease_wrapper}.so",
    "mooncake-store/src/libmooncake_store.so",
    "mooncake-transfer-engine/src/libtransfer_engine.so",
    "mooncake-transfer-engine/src/transport/ascend_transport/**/{ascend_transport,libascend_transport_mem}.so",
    optional = true,
  })
  local barex = fs.exists "/usr/lib/libaccl_barex.so" or fs.exists "/usr/lib64/libaccl_barex.so"
  if add(engine, { "nvlink-allocator/nvlink_allocator.so", optional = true }) or barex then
    add(source, { "allocator.py" })
  end
  if add(engine, { "ubshmem-allocator/ubshmem_fabric_allocator.so", optional = true }) then
    add(source, { "allocator_ascend_npu.py" })
  end
  add(build, { "ep_pg_staging/*.so", optional = true, frozen = true })
end
