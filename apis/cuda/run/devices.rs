//! The recorded devices, and what they answer.

use std::ffi::{CStr, c_char, c_int, c_uint};
use std::sync::OnceLock;

use capgen_capabilities::__private::replay::{NoAnswer, answer};
use capgen_capabilities::__private::run::{Gap, status_in, write_text};
use capgen_capabilities::__private::{Form, PciAddress, Wrapper};
use capgen_cuda::*;

use crate::call::{Call, Outcome, note, valid};

/// What is the same on every GPU that a driver from 11.0 on takes, by the table of technical
/// specifications in NVIDIA's programming guide. `nvidia-smi` shows none of it.
const ON_EVERY_GPU: [(CUdevice_attribute, c_int); 11] = [
    (CU_DEVICE_ATTRIBUTE_WARP_SIZE, 32),
    (CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024),
    (CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 1024),
    (CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 1024),
    (CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 64),
    (CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, c_int::MAX),
    (CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 65535),
    (CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 65535),
    (CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 48 << 10),
    (CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY, 64 << 10),
    (CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, 1),
];

/// The process that has called `cuInit`, and the devices that it sees.
static STARTED: OnceLock<(u32, Outcome<Vec<&Device>>)> = OnceLock::new();

impl Call {
    pub fn cuInit(&self, flags: c_uint) -> Outcome {
        valid(flags == 0)?;
        let library = self.library()?;
        let (_, devices) = STARTED.get_or_init(|| (std::process::id(), self.visible(library)));
        devices.as_ref().map_err(|status| *status)?;
        self.devices().map(drop)
    }

    pub fn cuDeviceGetCount(&self, count: &mut c_int) -> Outcome {
        *count = self.devices()?.len() as c_int;
        Ok(())
    }

    pub fn cuDeviceGet(&self, device: &mut CUdevice, ordinal: c_int) -> Outcome {
        self.device(ordinal).map(|_| *device = ordinal)
    }

    pub fn cuDeviceGetAttribute(
        &self,
        value: &mut c_int,
        attribute: CUdevice_attribute,
        device: CUdevice,
    ) -> Outcome {
        *value = self::attribute(self.device(device)?, attribute)?;
        Ok(())
    }

    pub fn cuDeviceComputeCapability(
        &self,
        major: &mut c_int,
        minor: &mut c_int,
        device: CUdevice,
    ) -> Outcome {
        self.cuDeviceGetAttribute(major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device)?;
        self.cuDeviceGetAttribute(minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device)
    }

    pub unsafe fn cuDeviceGetName(
        &self,
        name: *mut c_char,
        room: c_int,
        device: CUdevice,
    ) -> Outcome {
        // SAFETY: the program's promise.
        unsafe { write_cut(self.device(device)?.name(), name, room) }
    }

    pub fn cuDeviceTotalMem_v2(&self, bytes: &mut usize, device: CUdevice) -> Outcome {
        *bytes = total_memory(self.device(device)?)?;
        Ok(())
    }

    pub fn cuDeviceGetUuid(&self, uuid: &mut CUuuid, device: CUdevice) -> Outcome {
        uuid.bytes = reply::<16>(self.device(device)?, self.name, 0)?.map(|byte| byte as c_char);
        Ok(())
    }

    pub fn cuDeviceGetUuid_v2(&self, uuid: &mut CUuuid, device: CUdevice) -> Outcome {
        self.cuDeviceGetUuid(uuid, device)
    }

    pub unsafe fn cuDeviceGetPCIBusId(
        &self,
        id: *mut c_char,
        room: c_int,
        device: CUdevice,
    ) -> Outcome {
        let address = self
            .device(device)?
            .get(property::PCI_ADDRESS)
            .map_err(|_| unanswered("pci_address"))?;
        // SAFETY: the program's promise.
        unsafe { write_cut(&address.to_uppercase(), id, room) }
    }

    pub fn cuDeviceGetByPCIBusId(&self, device: &mut CUdevice, id: &CStr) -> Outcome {
        let wanted = PciAddress::parse(&id.to_string_lossy()).ok_or(CUDA_ERROR_INVALID_VALUE)?;
        let is_there = |device: &&Device| {
            let own = device.get(property::PCI_ADDRESS).ok().and_then(PciAddress::parse);
            own.is_some_and(|own| own.card() == wanted.card())
        };
        *device =
            self.devices()?.iter().position(is_there).ok_or(CUDA_ERROR_INVALID_DEVICE)? as CUdevice;
        Ok(())
    }

    /// No report has this, and a program that is told no takes its other way.
    pub fn cuDeviceCanAccessPeer(
        &self,
        can: &mut c_int,
        one: CUdevice,
        other: CUdevice,
    ) -> Outcome {
        self.device(one).and(self.device(other))?;
        if one != other {
            note(Gap::Unanswered, self.name);
        }
        *can = 0;
        Ok(())
    }

    /// As on a real driver, a process that was forked after `cuInit` has none.
    pub fn devices(&self) -> Outcome<&'static [&'static Device]> {
        match STARTED.get() {
            Some((process, Ok(devices))) if *process == std::process::id() => Ok(devices),
            _ => Err(CUDA_ERROR_NOT_INITIALIZED),
        }
    }

    pub fn device(&self, ordinal: CUdevice) -> Outcome<&'static Device> {
        self.devices()?.get(ordinal as usize).copied().ok_or(CUDA_ERROR_INVALID_DEVICE)
    }

    /// The devices that `CUDA_VISIBLE_DEVICES` names, up to the first entry that names none.
    fn visible(&self, library: &'static Library) -> Outcome<Vec<&'static Device>> {
        let all = library.devices().map_err(|fault| self.refuse(status_of(&fault), fault))?;
        let Ok(list) = std::env::var("CUDA_VISIBLE_DEVICES") else {
            return Ok(all.iter().collect());
        };
        let index = |entry: &str| match entry.strip_prefix("GPU-").or(entry.strip_prefix("MIG-")) {
            Some(start) => all.iter().position(|device| {
                device.get(property::UUID).is_ok_and(|uuid| uuid.starts_with(start))
            }),
            None => entry.parse().ok().filter(|index| *index < all.len()),
        };
        let indexes = Vec::from_iter(list.split(',').map(str::trim).map_while(index));
        let status = match indexes.len() {
            0 => CUDA_ERROR_NO_DEVICE,
            count if (1..count).any(|at| indexes[..at].contains(&indexes[at])) => {
                CUDA_ERROR_INVALID_DEVICE
            }
            _ => return Ok(indexes.into_iter().map(|index| &all[index]).collect()),
        };
        Err(self.refuse(status, format_args!("CUDA_VISIBLE_DEVICES is `{list}`")))
    }
}

fn status_of(fault: &Fault) -> CUresult {
    let usual = if *fault == Fault::NoDevice { CUDA_ERROR_NO_DEVICE } else { CUDA_ERROR_UNKNOWN };
    status_in(fault).map_or(usual, CUresult)
}

/// A yes-or-no attribute that the ticket lacks is a no, since libraries give a device up over an error.
pub fn attribute(device: &Device, attribute: CUdevice_attribute) -> Outcome<c_int> {
    let is_a_flag =
        |name| Device::CATALOG.property(name).is_some_and(|row| *row.form() == Form::Bool);
    let usual = ON_EVERY_GPU.iter().find(|(known, _)| *known == attribute);
    let id = attribute.0.into();
    match (answer(device.judge(), Device::CATALOG, "cuDeviceGetAttribute", id), usual) {
        (Err(NoAnswer::NotRecorded(_)), Some(&(_, value))) => Ok(value),
        (Err(NoAnswer::NotRecorded(name)), _) if is_a_flag(name) => {
            note(Gap::Unanswered, name);
            Ok(0)
        }
        (answered, _) => sized(answered).map(c_int::from_ne_bytes),
    }
}

/// A limit that the ticket lacks is not enforced.
pub fn limit(device: &Device, limit: CUdevice_attribute) -> usize {
    attribute(device, limit).ok().and_then(|value| value.try_into().ok()).unwrap_or(usize::MAX)
}

pub fn compute_capability(device: &Device) -> Outcome<Version> {
    device.compute_capability().ok_or_else(|| unanswered("compute_capability"))
}

pub fn total_memory(device: &Device) -> Outcome<usize> {
    reply(device, "cuDeviceTotalMem_v2", 0).map(usize::from_ne_bytes)
}

fn reply<const N: usize>(device: &Device, function: &str, id: i64) -> Outcome<[u8; N]> {
    sized(answer(device.judge(), Device::CATALOG, function, id))
}

fn sized<const N: usize>(answered: Result<Vec<u8>, NoAnswer>) -> Outcome<[u8; N]> {
    match answered {
        Ok(bytes) => bytes.try_into().map_err(|_| CUDA_ERROR_UNKNOWN),
        Err(NoAnswer::Refused(Some(code))) => Err(CUresult(code.cast_unsigned())),
        Err(NoAnswer::NotRecorded(property)) => Err(unanswered(property)),
        Err(_) => Err(CUDA_ERROR_INVALID_VALUE),
    }
}

fn unanswered(property: &str) -> CUresult {
    note(Gap::Unanswered, property);
    CUDA_ERROR_INVALID_VALUE
}

/// # Safety
///
/// `place` must be null, or have `room` bytes.
unsafe fn write_cut(text: &str, place: *mut c_char, room: c_int) -> Outcome {
    valid(!place.is_null() && room > 0)?;
    // SAFETY: the caller's promise.
    unsafe { write_text(text.as_bytes(), place, room as usize) };
    Ok(())
}
