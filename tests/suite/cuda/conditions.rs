//! Functions that a device's attributes or compute capability decide.

use std::collections::BTreeSet;

use capgen_cuda::{Device, Options};
use capgen_tests::fake::Fake;
use capgen_tests::{assert_has, facts, root};

use super::fake::open;
use crate::{entries, key};

const PREFIX: &str = "CU_DEVICE_ATTRIBUTE_";

/// The attributes on which no function depends as a whole, under the reason why.
const DECIDE_NO_FUNCTION: [(&str, &[&str]); 8] = [
    ("it is an older name of one that is used", &["VIRTUAL_ADDRESS_MANAGEMENT_SUPPORTED"]),
    ("without it the calls succeed, and there is one priority", &["STREAM_PRIORITIES_SUPPORTED"]),
    (
        "it tells how kernels run",
        &[
            "GLOBAL_L1_CACHE_SUPPORTED",
            "LOCAL_L1_CACHE_SUPPORTED",
            "COMPUTE_PREEMPTION_SUPPORTED",
            "HOST_NATIVE_ATOMIC_SUPPORTED",
            "ONLY_PARTIAL_HOST_NATIVE_ATOMIC_SUPPORTED",
            "LOGICAL_ENDPOINT_UNICAST_ACCESS_ON_OWNER_DEVICE_SUPPORTED",
        ],
    ),
    (
        "it is about calls outside this API",
        &[
            "GPU_DIRECT_RDMA_SUPPORTED",
            "GPU_DIRECT_RDMA_WITH_LOCALIZED_MEMORY_SUPPORTED",
            "DMA_BUF_MMAP_SUPPORTED",
        ],
    ),
    (
        "it allows one flag of a call that works without it",
        &[
            "GENERIC_COMPRESSION_SUPPORTED",
            "GPU_DIRECT_RDMA_WITH_CUDA_VMM_SUPPORTED",
            "READ_ONLY_HOST_REGISTER_SUPPORTED",
            "LOGICAL_ENDPOINT_COUNTED_OPS_SUPPORTED",
        ],
    ),
    (
        "it allows one kind of semaphore or operation among several",
        &["TIMELINE_SEMAPHORE_INTEROP_SUPPORTED", "ATOMIC_REDUCTION_SUPPORTED"],
    ),
    (
        "it allows the host as a location, in calls that work for the device without it",
        &[
            "HOST_MEMORY_POOLS_SUPPORTED",
            "HOST_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED",
            "HOST_NUMA_MEMORY_POOLS_SUPPORTED",
            "HOST_NUMA_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED",
            "HOST_NUMA_MULTINODE_IPC_SUPPORTED",
        ],
    ),
    (
        "it allows an optional parameter of cuCtxCreate_v4",
        &["D3D12_CIG_SUPPORTED", "VULKAN_CIG_SUPPORTED"],
    ),
];

/// The attributes that an extension's conditions name. Comments and docs don't count.
fn attributes_in_conditions() -> BTreeSet<String> {
    let text = std::fs::read_to_string(root().join("apis/cuda/api.toml")).unwrap();
    let description: toml::Table = text.parse().unwrap();
    let conditions = (description["extensions"].as_table().unwrap().values())
        .flat_map(|extension| ["attributes", "requires"].map(|key| extension.get(key)))
        .flatten()
        .map(|condition| format!("{condition} "))
        .collect::<String>();
    let words = conditions.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter_map(|word| word.strip_prefix(PREFIX)).map(str::to_owned).collect()
}

#[test]
fn every_attribute_of_support_is_used_or_listed_with_the_reason_why_not() {
    let (facts, used) = (facts("cuda"), attributes_in_conditions());
    let unused: BTreeSet<_> = entries(&facts["constants"])
        .filter_map(|(name, _)| name.strip_prefix(PREFIX))
        .filter(|name| name.contains("_SUPPORTED") && !used.contains(*name))
        .collect();
    let listed = DECIDE_NO_FUNCTION.iter().flat_map(|(_, names)| *names).copied().collect();
    let unexplained = Vec::from_iter(unused.difference(&listed));
    assert!(unexplained.is_empty(), "use each in the description, or list it: {unexplained:#?}");
    assert_eq!(listed, unused, "what is used or gone is not to be listed");
}

/// A device of a driver of this version, with every feature but for these values.
fn device(version: u32, values: &[(&str, u32)]) -> Device {
    let facts = facts("cuda");
    let line = |(name, value): &(&str, u32)| {
        let id = facts["constants"][format!("{PREFIX}{name}")]["value"].as_u64().unwrap();
        format!("attribute {id} {value};")
    };
    let lines: String = values.iter().map(line).collect();
    let fake = Fake::cuda(&format!("version {version}; device; {lines}"));
    open(&fake, Options::new()).devices().unwrap()[0].clone()
}

/// The functions that a device with these values lacks, and one with every feature has.
fn lost(version: u32, values: &[(&str, u32)]) -> BTreeSet<String> {
    let newest = ("COMPUTE_CAPABILITY_MAJOR", 10);
    let (whole, lesser) =
        (device(version, &[newest]), device(version, &[values, &[newest]].concat()));
    let facts = facts("cuda");
    let names = entries(&facts["functions"]).map(|(name, _)| name.clone());
    names.filter(|name| whole.is_supported(name) && !lesser.is_supported(name)).collect()
}

fn names(list: &str) -> BTreeSet<String> {
    list.split_whitespace().map(str::to_owned).collect()
}

#[test]
fn a_device_without_an_attribute_loses_exactly_the_functions_that_depend_on_it() {
    let cases = [
        (
            "CONCURRENT_MANAGED_ACCESS",
            "cuMemPrefetchAsync cuMemPrefetchAsync_v2 cuMemPrefetchBatchAsync cuMemGetLocationInfo
             cuMemDiscardBatchAsync cuMemDiscardAndPrefetchBatchAsync",
        ),
        ("HOST_REGISTER_SUPPORTED", "cuMemHostRegister_v2 cuMemHostUnregister"),
        ("CAN_MAP_HOST_MEMORY", "cuMemHostGetDevicePointer_v2"),
        ("MAX_PERSISTING_L2_CACHE_SIZE", "cuCtxResetPersistingL2Cache"),
        ("GPU_DIRECT_RDMA_FLUSH_WRITES_OPTIONS", "cuFlushGPUDirectRDMAWrites"),
        ("COOPERATIVE_MULTI_DEVICE_LAUNCH", "cuLaunchCooperativeKernelMultiDevice"),
        ("UNIFIED_FUNCTION_POINTERS", "cuLibraryGetUnifiedFunction"),
        ("CAN_USE_64_BIT_STREAM_MEM_OPS_V1", "cuStreamWaitValue64 cuStreamWriteValue64"),
        ("LOGICAL_ENDPOINT_MULTICAST_SUPPORTED", "cuLogicalEndpointAddDevice"),
        (
            "LOGICAL_ENDPOINT_SUPPORTED_HANDLE_TYPES",
            "cuLogicalEndpointExport cuLogicalEndpointImport",
        ),
        (
            "MEMPOOL_SUPPORTED_HANDLE_TYPES",
            "cuMemPoolExportPointer cuMemPoolImportPointer cuMemPoolExportToShareableHandle
             cuMemPoolImportFromShareableHandle",
        ),
        (
            "DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED",
            "cuArrayGetMemoryRequirements cuMipmappedArrayGetMemoryRequirements",
        ),
    ];
    let found = cases.map(|(attribute, _)| (attribute, lost(13050, &[(attribute, 0)])));
    assert_eq!(found, cases.map(|(attribute, functions)| (attribute, names(functions))));
    let only_in_streams = [("GPU_DIRECT_RDMA_FLUSH_WRITES_OPTIONS", 2)];
    assert_eq!(lost(13050, &only_in_streams), names("cuFlushGPUDirectRDMAWrites"));
}

#[test]
fn an_attribute_reaches_functions_outside_its_own_section_of_the_header() {
    let cases = [
        (
            "MEMORY_POOLS_SUPPORTED",
            "cuGraphAddMemAllocNode cuGraphAddMemFreeNode cuDeviceGraphMemTrim",
        ),
        ("UNIFIED_ADDRESSING", "cuPointerGetAttribute cuMemAddressReserve cuIpcGetMemHandle"),
        ("LOGICAL_ENDPOINT_UNICAST_SUPPORTED", "cuFabricCpyBatchAsync"),
        ("MANAGED_MEMORY", "cuMemPrefetchAsync cuMemGetLocationInfo"),
    ];
    for (attribute, functions) in cases {
        let kept = &names(functions) - &lost(13050, &[(attribute, 0)]);
        assert_eq!(kept, names(""), "{attribute}");
    }
}

#[test]
fn a_function_that_any_of_several_attributes_allows_is_lost_with_the_last() {
    let cases = [
        ("cuMemGetHandleForAddressRange", "DMA_BUF_SUPPORTED HOST_ALLOC_DMA_BUF_SUPPORTED"),
        ("cuMemMapArrayAsync", "SPARSE_CUDA_ARRAY_SUPPORTED DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED"),
        ("cuStreamBeginCaptureToCig", "D3D12_CIG_STREAMS_SUPPORTED VULKAN_CIG_STREAMS_SUPPORTED"),
        (
            "cuMemExportToShareableHandle",
            "HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED HANDLE_TYPE_WIN32_HANDLE_SUPPORTED
             HANDLE_TYPE_WIN32_KMT_HANDLE_SUPPORTED HANDLE_TYPE_FABRIC_SUPPORTED",
        ),
    ];
    for (function, attributes) in cases {
        let none = Vec::from_iter(attributes.split_whitespace().map(|name| (name, 0)));
        assert!(!device(13050, &none).is_supported(function), "{function}");
        for kept in 0..none.len() {
            let others = [&none[..kept], &none[kept + 1..]].concat();
            assert!(device(13050, &others).is_supported(function), "{function} {others:?}");
        }
    }
}

#[test]
fn an_attribute_is_not_asked_of_a_driver_that_predates_it() {
    let cases = [
        ("MEMPOOL_SUPPORTED_HANDLE_TYPES", 11020, 11030),
        ("LOGICAL_ENDPOINT_SUPPORTED_HANDLE_TYPES", 13030, 13040),
    ];
    for (attribute, before, since) in cases {
        let is_asked = |version| !lost(version, &[(attribute, 0)]).is_empty();
        assert_eq!([before, since].map(is_asked), [false, true], "{attribute}");
    }
}

#[test]
fn a_compute_capability_decides_wide_tensor_maps_and_host_nodes() {
    let major = |number| ("COMPUTE_CAPABILITY_MAJOR", number);
    let why = device(13050, &[major(9)]).check("cuTensorMapEncodeIm2colWide").unwrap_err();
    assert_has!(why, "10.0", "9.0");
    assert_eq!(lost(13050, &[major(9)]), names("cuTensorMapEncodeIm2colWide"));

    let has_host_nodes = |version, capability, is_shared| {
        device(version, &[major(capability), ("MPS_ENABLED", is_shared)])
            .is_supported("cuGraphAddHostNode")
    };
    assert!(!has_host_nodes(12030, 6, 1));
    assert!(has_host_nodes(12030, 7, 1) && has_host_nodes(12030, 6, 0));
    assert!(has_host_nodes(12020, 6, 1), "the attribute came with 12.3");
}

#[test]
fn an_integrated_gpu_shares_events_from_11_5_and_memory_from_thor_on() {
    let events = names("cuIpcGetEventHandle cuIpcOpenEventHandle");
    let memory = names("cuIpcGetMemHandle cuIpcOpenMemHandle_v2 cuIpcCloseMemHandle");
    let lost_on = |version| lost(version, &[("INTEGRATED", 1)]);
    assert_eq!(lost_on(11040), &events | &memory);
    assert_eq!([11050, 12060].map(lost_on), [memory.clone(), memory.clone()]);
    assert_eq!(lost_on(13000), names(""));
    let orin =
        [("INTEGRATED", 1), ("COMPUTE_CAPABILITY_MAJOR", 8), ("COMPUTE_CAPABILITY_MINOR", 7)];
    let lost_on_orin = lost(13020, &orin);
    assert!(lost_on_orin.is_superset(&memory) && lost_on_orin.is_disjoint(&events));
    assert!(device(13020, &orin[1..]).is_cuda_ipc_memory_supported(), "a card has it");
    let before_volta = [("INTEGRATED", 1), ("COMPUTE_CAPABILITY_MAJOR", 6)];
    assert!(lost(11080, &before_volta).is_superset(&events));
}

#[test]
fn a_released_table_stays_whole_where_a_device_lacks_one_of_its_functions() {
    let lacking = [("CONCURRENT_MANAGED_ACCESS", 0), ("HOST_REGISTER_SUPPORTED", 0)];
    let device = device(13050, &lacking);
    assert!(device.cuda_core().is_ok() && device.cuda_managed_memory().is_ok());
    assert!(device.cuda_tensor_maps().unwrap().cuTensorMapEncodeIm2colWide().is_some());
    let asked = ["cuMemAllocManaged", "cuMemPrefetchAsync", "cuda_prefetching"];
    assert_eq!(
        asked.map(|name| key(device.check(name))),
        ["yes", "device-attribute", "device-attribute"]
    );
    assert_has!(device.function("cuMemHostRegister_v2").unwrap_err(), "HOST_REGISTER_SUPPORTED");
}
