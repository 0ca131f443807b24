//! The recorded devices and their handles.

use std::ffi::{CStr, c_uint};

use capgen_capabilities::__private::PciAddress;
use capgen_nvml::*;

use crate::call::{Call, Outcome};

/// A handle is this and the device's index, so a made-up one is an error and no crash.
const FIRST_HANDLE: usize = 0x1000;

impl Call {
    pub fn nvmlDeviceGetCount_v2(&self, count: &mut c_uint) -> Outcome {
        *count = self.devices()?.len() as c_uint;
        Ok(())
    }

    pub fn nvmlDeviceGetHandleByIndex_v2(
        &self,
        index: c_uint,
        handle: &mut nvmlDevice_t,
    ) -> Outcome {
        let own = FIRST_HANDLE + index as usize;
        self.device(own).map(|_| *handle = std::ptr::without_provenance_mut(own))
    }

    pub fn nvmlDeviceGetHandleByUUID(&self, uuid: &CStr, handle: &mut nvmlDevice_t) -> Outcome {
        self.find(handle, |device| {
            device.get(property::UUID).is_ok_and(|own| own.as_bytes() == uuid.to_bytes())
        })
    }

    pub fn nvmlDeviceGetHandleByPciBusId_v2(
        &self,
        id: &CStr,
        handle: &mut nvmlDevice_t,
    ) -> Outcome {
        let wanted = PciAddress::parse(&id.to_string_lossy()).ok_or(NVML_ERROR_INVALID_ARGUMENT)?;
        self.find(handle, |device| {
            let own = device.get(property::PCI_ADDRESS).ok().and_then(PciAddress::parse);
            own.is_some_and(|own| own.card() == wanted.card())
        })
    }

    pub fn nvmlDeviceGetIndex(&self, handle: usize, index: &mut c_uint) -> Outcome {
        self.device(handle).map(|_| *index = (handle - FIRST_HANDLE) as c_uint)
    }

    /// A report has only whole GPUs.
    pub fn nvmlDeviceIsMigDeviceHandle(&self, handle: usize, is_a_slice: &mut c_uint) -> Outcome {
        self.device(handle).map(|_| *is_a_slice = 0)
    }

    pub fn device(&self, handle: usize) -> Outcome<&'static Device> {
        self.devices()?.get(handle.wrapping_sub(FIRST_HANDLE)).ok_or(NVML_ERROR_INVALID_ARGUMENT)
    }

    fn devices(&self) -> Outcome<&'static [Device]> {
        Ok(self.library()?.devices().unwrap_or_default())
    }

    fn find(&self, handle: &mut nvmlDevice_t, is_it: impl Fn(&Device) -> bool) -> Outcome {
        let index = self.devices()?.iter().position(is_it).ok_or(NVML_ERROR_NOT_FOUND)?;
        self.nvmlDeviceGetHandleByIndex_v2(index as c_uint, handle)
    }
}
