//! Judges an instance and a device that ash has created.
//!
//! Its arguments are what to enable: any of `VK_KHR_surface`, `VK_KHR_swapchain`,
//! `synchronization2` and `dynamicRendering`.

use std::error::Error;
use std::ffi::CStr;

use ash::vk::{self, Handle};
use vulkan_bindings::{Instance, LogicalDevice, Unsupported, Version};

fn main() -> Result<(), Box<dyn Error>> {
    let enabled = Vec::from_iter(std::env::args().skip(1));
    let is_enabled = |name: &str| enabled.iter().any(|own| own == name);
    let if_enabled = |name: &'static CStr| {
        Vec::from_iter(is_enabled(&name.to_string_lossy()).then_some(name.as_ptr()))
    };
    let (surface, swapchain) =
        (if_enabled(vk::KHR_SURFACE_NAME), if_enabled(vk::KHR_SWAPCHAIN_NAME));

    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
    let instance_info = vk::InstanceCreateInfo::default()
        .application_info(&application)
        .enabled_extension_names(&surface);
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    let mut features = vk::PhysicalDeviceVulkan13Features::default()
        .synchronization2(is_enabled("synchronization2"))
        .dynamic_rendering(is_enabled("dynamicRendering"));
    let device_info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&swapchain)
        .push_next(&mut features);
    // SAFETY: the loader is the system's, and the structs are valid.
    let (_entry, theirs, physical, their_device) = unsafe {
        let entry = ash::Entry::load()?;
        let instance = entry.create_instance(&instance_info, None)?;
        let physical =
            *instance.enumerate_physical_devices()?.first().ok_or("there is no device")?;
        let device = instance.create_device(physical, &device_info, None)?;
        (entry, instance, physical, device)
    };

    let vulkan = vulkan_bindings::load()?;
    let (of_instance, of_device): (Vec<_>, Vec<_>) =
        enabled.iter().map(String::as_str).partition(|name| *name == "VK_KHR_surface");
    // SAFETY: each was created with this version and these names, and is destroyed after its last use.
    let instance = unsafe {
        Instance::from_raw(&vulkan, theirs.handle().as_raw() as _, Version::new(1, 3), of_instance)
    }?;
    let device = instance.device(physical.as_raw() as _)?;
    // SAFETY: as above.
    let logical =
        unsafe { LogicalDevice::from_raw(device, their_device.handle().as_raw() as _, of_device) }?;

    println!("the device is {}", device.name());
    show("the library's VK_KHR_surface", vulkan.check("VK_KHR_surface"));
    show("the instance's VK_KHR_surface", instance.vk_khr_surface());
    show("the physical device's synchronization2", device.check("synchronization2"));
    let rectangles = device.function("vkGetPhysicalDevicePresentRectanglesKHR");
    show("the physical device's vkGetPhysicalDevicePresentRectanglesKHR", rectangles);
    show("the logical device's VK_KHR_swapchain", logical.vk_khr_swapchain());
    show("the logical device's vkQueueSubmit2", logical.function("vkQueueSubmit2"));
    show("the logical device's vkCmdEndRendering", logical.function("vkCmdEndRendering"));
    if let Some(submit) = logical.vk_version_1_3()?.vkQueueSubmit2() {
        // SAFETY: the device has this queue, and there is no work to go wrong.
        let status = unsafe {
            submit(
                their_device.get_device_queue(0, 0).as_raw() as _,
                0,
                std::ptr::null(),
                Default::default(),
            )
        };
        println!("submitting to ash's queue gives {status}");
    }

    // SAFETY: nothing was made on them, and no table is used again.
    unsafe {
        their_device.destroy_device(None);
        theirs.destroy_instance(None);
    }
    Ok(())
}

fn show<T>(what: &str, verdict: Result<T, Unsupported>) {
    match verdict {
        Ok(_) => println!("{what}: yes"),
        Err(why) => println!("{what}: {why}"),
    }
}
