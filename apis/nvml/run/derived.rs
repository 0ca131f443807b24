//! The parts of replies that no property has, and that follow from those which one has.

use std::ffi::c_uint;

use capgen_capabilities::__private::replay::{NoAnswer, recorded};
use capgen_capabilities::__private::run::{Passed, write_text};
use capgen_capabilities::__private::{PciAddress, Wrapper};
use capgen_nvml::*;

use crate::call::{Call, Outcome};

impl Call {
    /// In this form, what the driver has reserved counts as used.
    pub fn nvmlDeviceGetMemoryInfo(&self, handle: usize, memory: &mut nvmlMemory_t) -> Outcome {
        let [total, free, ..] = self.memory(handle)?;
        *memory = nvmlMemory_t { total, free, used: total.saturating_sub(free) };
        Ok(())
    }

    pub fn nvmlDeviceGetMemoryInfo_v2(
        &self,
        handle: usize,
        memory: &mut nvmlMemory_v2_t,
    ) -> Outcome {
        let [total, free, used, reserved] = self.memory(handle)?;
        has_version(memory.version, nvmlMemory_v2)?;
        *memory = nvmlMemory_v2_t { total, free, used, reserved, ..*memory };
        Ok(())
    }

    pub fn nvmlDeviceGetBAR1MemoryInfo(
        &self,
        handle: usize,
        memory: &mut nvmlBAR1Memory_t,
    ) -> Outcome {
        let (total, free) =
            (self.number(handle, "bar1_memory")?, self.number(handle, "free_bar1_memory")?);
        (memory.bar1Total, memory.bar1Free, memory.bar1Used) =
            (total, free, total.saturating_sub(free));
        Ok(())
    }

    pub fn nvmlDeviceGetPciInfo_v3(&self, handle: usize, pci: &mut nvmlPciInfo_t) -> Outcome {
        let address =
            self.device(handle)?.get(property::PCI_ADDRESS).ok().and_then(PciAddress::parse);
        let [domain, bus, device] =
            address.ok_or_else(|| self.decline(NoAnswer::Undescribed))?.card();
        let [pciDeviceId, pciSubSystemId] = ["pci_device_id", "pci_subsystem_id"]
            .map(|name| self.number(handle, name).unwrap_or(0) as c_uint);
        *pci = nvmlPciInfo_t {
            domain,
            bus,
            device,
            pciDeviceId,
            pciSubSystemId,
            ..Default::default()
        };
        for (field, digits) in [(&mut pci.busIdLegacy[..], 4), (&mut pci.busId[..], 8)] {
            let id = format!("{domain:0digits$X}:{bus:02X}:{device:02X}.0");
            // SAFETY: the room is the field's.
            unsafe { write_text(id.as_bytes(), field.as_mut_ptr(), field.len()) };
        }
        Ok(())
    }

    pub fn nvmlDeviceGetTemperatureV(
        &self,
        handle: usize,
        reading: &mut nvmlTemperature_t,
    ) -> Outcome {
        has_version(reading.version, nvmlTemperature_v1)?;
        if reading.sensorType != NVML_TEMPERATURE_GPU {
            return Err(self.decline(NoAnswer::Undescribed));
        }
        reading.temperature = self.number(handle, "temperature")? as _;
        Ok(())
    }

    pub fn nvmlDeviceGetEccMode(
        &self,
        handle: usize,
        current: Option<&mut nvmlEnableState_t>,
        pending: Option<&mut nvmlEnableState_t>,
    ) -> Outcome {
        self.mode(handle, [current, pending])
    }

    pub fn nvmlDeviceGetMigMode(
        &self,
        handle: usize,
        current: Option<&mut c_uint>,
        pending: Option<&mut c_uint>,
    ) -> Outcome {
        self.mode(handle, [current, pending])
    }

    pub fn nvmlDeviceGetDriverModel(
        &self,
        handle: usize,
        current: Option<&mut nvmlDriverModel_t>,
        pending: Option<&mut nvmlDriverModel_t>,
    ) -> Outcome {
        self.mode(handle, [current, pending])
    }

    pub fn nvmlDeviceGetGpuOperationMode(
        &self,
        handle: usize,
        current: Option<&mut nvmlGpuOperationMode_t>,
        pending: Option<&mut nvmlGpuOperationMode_t>,
    ) -> Outcome {
        self.mode(handle, [current, pending])
    }

    /// Gives the current mode also as the one that waits for a restart, which no report has.
    fn mode<T: Copy + Default>(&self, handle: usize, places: [Option<&mut T>; 2]) -> Outcome {
        let mut modes = [T::default(); 2];
        let [current, pending] =
            modes.each_mut().map(std::ptr::from_mut).map(<*mut T>::expose_provenance);
        // SAFETY: each of the functions above takes these.
        unsafe { self.answer(&[&handle, &current, &pending].map(Passed::new)) }?;
        places.into_iter().flatten().for_each(|place| *place = modes[0]);
        Ok(())
    }

    /// The total, free, used and reserved bytes. A ticket may have only one of free and used.
    fn memory(&self, handle: usize) -> Outcome<[u64; 4]> {
        let (total, device) = (self.number(handle, "memory")?, self.device(handle)?);
        let reserved = number(device, "reserved_memory").unwrap_or(0);
        let rest = |part: u64| total.saturating_sub(reserved).saturating_sub(part);
        let used = number(device, "used_memory");
        let free =
            number(device, "free_memory").or(used.map(rest)).map_err(|why| self.decline(why));
        let free = free.unwrap_or(rest(0));
        Ok([total, free, used.unwrap_or(rest(free)), reserved])
    }

    fn number(&self, handle: usize, property: &str) -> Outcome<u64> {
        number(self.device(handle)?, property).map_err(|why| self.decline(why))
    }
}

fn number(device: &Device, property: &str) -> Result<u64, NoAnswer> {
    let property = Device::CATALOG.property(property).ok_or(NoAnswer::Undescribed)?;
    Ok(recorded(device.judge(), property)?.integer().unwrap_or(0) as u64)
}

fn has_version(given: c_uint, known: c_uint) -> Outcome {
    if given == known { Ok(()) } else { Err(NVML_ERROR_ARGUMENT_VERSION_MISMATCH) }
}
