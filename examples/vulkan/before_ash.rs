//! Creates a device through ash where capgen says that it will work, and otherwise does without.

use std::error::Error;
use std::path::{Path, PathBuf};

use ash::vk;

fn main() {
    if let Err(why) = usable_device().and_then(|(loader, name)| work_with_ash(&loader, &name)) {
        println!("using the CPU, because {why}");
    }
}

/// The loader's file, and the name of the best device that has what the program calls.
fn usable_device() -> Result<(PathBuf, String), Box<dyn Error>> {
    let vulkan = vulkan_bindings::load()?;
    let needs = "1.3 and synchronization2".parse()?;
    let device = vulkan.select(&needs)?.best()?;
    println!("{device}");
    Ok((vulkan.path().ok_or("the loader has no file")?.into(), device.name().into()))
}

fn work_with_ash(loader: &Path, name: &str) -> Result<(), Box<dyn Error>> {
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
    let instance_info = vk::InstanceCreateInfo::default().application_info(&application);
    // SAFETY: capgen has already loaded this file.
    let entry = unsafe { ash::Entry::load_from(loader) }?;
    // SAFETY: the struct is valid.
    let instance = unsafe { entry.create_instance(&instance_info, None) }?;
    let outcome = submit_nothing(&instance, name);
    // SAFETY: all that was made on it has been destroyed.
    unsafe { instance.destroy_instance(None) };
    outcome
}

fn submit_nothing(instance: &ash::Instance, name: &str) -> Result<(), Box<dyn Error>> {
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    let mut features = vk::PhysicalDeviceVulkan13Features::default().synchronization2(true);
    let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut features);
    // SAFETY: the structs are valid, and every device has a first queue.
    unsafe {
        let has_the_name = |physical: &vk::PhysicalDevice| {
            let properties = instance.get_physical_device_properties(*physical);
            properties.device_name_as_c_str().is_ok_and(|own| own.to_bytes() == name.as_bytes())
        };
        let physical = instance.enumerate_physical_devices()?.into_iter().find(has_the_name);
        let device = instance.create_device(physical.ok_or("the device is gone")?, &info, None)?;
        let submitted = device.queue_submit2(device.get_device_queue(0, 0), &[], vk::Fence::null());
        device.destroy_device(None);
        submitted?;
    }
    println!("ash has called vkQueueSubmit2");
    Ok(())
}
