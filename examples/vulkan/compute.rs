//! Squares some numbers on the best device, through the calls shaped for Rust.
//!
//! Its argument is the compiled shader: `glslangValidator -V squares.comp -o squares.spv`.

use std::error::Error;
use std::process::ExitCode;
use std::slice;

use vulkan_bindings::calls::LogicalDeviceCalls;
use vulkan_bindings::*;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const COUNT: u32 = 256;
const GROUP_SIZE: u32 = 64;

fn main() -> ExitCode {
    run().map_err(|why| eprintln!("{why}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<()> {
    let shader = std::fs::read(std::env::args_os().nth(1).ok_or("name the compiled shader")?)?;
    let shader = Vec::from_iter(shader.as_chunks().0.iter().copied().map(u32::from_le_bytes));

    let vulkan = load()?;
    let application = VkApplicationInfo { apiVersion: VK_API_VERSION_1_1, ..Default::default() };
    let info = VkInstanceCreateInfo { pApplicationInfo: &application, ..Default::default() };
    // SAFETY: what the struct points at outlives the call.
    let raw = unsafe { vulkan.calls()?.vk_version_1_0_global()?.create_instance(&info) }?;
    // SAFETY: it was just created with this version and no extension, and is destroyed last.
    let instance = unsafe { Instance::from_raw(&vulkan, raw, Version::new(1, 1), [""; 0]) }?;
    let calls = instance.calls()?.vk_version_1_0_instance()?;

    let selection = instance.select(&"1.1 and VK_KHR_push_descriptor".parse()?)?;
    let physical = *selection.accepted.first().ok_or("no device can push descriptors")?;
    // SAFETY: the device is this instance's.
    let (families, memory) = unsafe {
        let families = calls.get_physical_device_queue_family_properties(physical)?;
        (families, calls.get_physical_device_memory_properties(physical)?)
    };
    let computes =
        |family: &VkQueueFamilyProperties| family.queueFlags.contains(VK_QUEUE_COMPUTE_BIT);
    let family = families.iter().position(computes).ok_or("no queue computes")?.try_into()?;

    let queue = VkDeviceQueueCreateInfo {
        queueFamilyIndex: family,
        queueCount: 1,
        pQueuePriorities: &1.0,
        ..Default::default()
    };
    let info = VkDeviceCreateInfo {
        queueCreateInfoCount: 1,
        pQueueCreateInfos: &queue,
        enabledExtensionCount: 1,
        ppEnabledExtensionNames: &VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME.as_ptr(),
        ..Default::default()
    };
    // SAFETY: the device is created with the name that it is said to have, and each object is destroyed
    // after all that was made on it.
    unsafe {
        let device = calls.create_device(physical, &info)?;
        let logical = LogicalDevice::from_raw(physical, device, ["VK_KHR_push_descriptor"])?;
        let gpu = Gpu { vk: logical.calls()?, device, family, memory };
        let squares = gpu.squares(&shader)?;
        println!(
            "{} gives {:?}, and {} in all",
            physical.name(),
            &squares[..5],
            squares.iter().sum::<u32>()
        );
        gpu.vk.destroy_device(device);
        calls.destroy_instance(raw);
    }
    Ok(())
}

/// An error ends the program, so the methods destroy their objects only on success.
struct Gpu {
    vk: LogicalDeviceCalls,
    device: VkDevice,
    family: u32,
    memory: VkPhysicalDeviceMemoryProperties,
}

impl Gpu {
    /// # Safety
    ///
    /// The shader must be `squares.comp`.
    unsafe fn squares(&self, shader: &[u32]) -> Result<Vec<u32>> {
        let Self { ref vk, device, .. } = *self;
        let size = u64::from(COUNT) * 4;
        let usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
        // SAFETY: the memory has room for the numbers, and the host leaves it alone while the device works.
        unsafe {
            let buffer = vk
                .create_buffer(device, &VkBufferCreateInfo { size, usage, ..Default::default() })?;
            let memory = self.allocate(vk.get_buffer_memory_requirements(device, buffer))?;
            vk.bind_buffer_memory(device, buffer, memory, 0)?;
            let numbers = vk.map_memory(device, memory, 0, size, Default::default())?.cast::<u32>();
            (0..COUNT).for_each(|number| numbers.add(number as usize).write(number));
            self.run_shader(shader, buffer)?;
            let squares = slice::from_raw_parts(numbers, COUNT as usize).to_vec();
            vk.destroy_buffer(device, buffer);
            vk.free_memory(device, memory);
            Ok(squares)
        }
    }

    fn allocate(&self, needs: VkMemoryRequirements) -> Result<VkDeviceMemory> {
        let shared = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
        let fits = |index: &u32| {
            needs.memoryTypeBits >> index & 1 == 1
                && self.memory.memoryTypes[*index as usize].propertyFlags.contains(shared)
        };
        let info = VkMemoryAllocateInfo {
            allocationSize: needs.size,
            memoryTypeIndex: (0..self.memory.memoryTypeCount)
                .find(fits)
                .ok_or("no memory is shared")?,
            ..Default::default()
        };
        // SAFETY: the type of memory is one of the device's.
        Ok(unsafe { self.vk.allocate_memory(self.device, &info) }?)
    }

    /// # Safety
    ///
    /// The shader must use no more than the buffer.
    unsafe fn run_shader(&self, shader: &[u32], buffer: VkBuffer) -> Result<()> {
        let Self { ref vk, device, .. } = *self;
        let binding = VkDescriptorSetLayoutBinding {
            descriptorType: VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
            descriptorCount: 1,
            stageFlags: VK_SHADER_STAGE_COMPUTE_BIT,
            ..Default::default()
        };
        let set = VkDescriptorSetLayoutCreateInfo {
            flags: VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
            bindingCount: 1,
            pBindings: &binding,
            ..Default::default()
        };
        let module = VkShaderModuleCreateInfo {
            codeSize: size_of_val(shader),
            pCode: shader.as_ptr(),
            ..Default::default()
        };
        // SAFETY: what the structs point at outlives each call, and the work ends before anything is destroyed.
        unsafe {
            let set = vk.create_descriptor_set_layout(device, &set)?;
            let layout = VkPipelineLayoutCreateInfo {
                setLayoutCount: 1,
                pSetLayouts: &set,
                ..Default::default()
            };
            let layout = vk.create_pipeline_layout(device, &layout)?;
            let stage = VkPipelineShaderStageCreateInfo {
                stage: VK_SHADER_STAGE_COMPUTE_BIT,
                module: vk.create_shader_module(device, &module)?,
                pName: c"main".as_ptr(),
                ..Default::default()
            };
            let infos = [VkComputePipelineCreateInfo { stage, layout, ..Default::default() }];
            let mut pipelines = [VkPipeline::default()];
            // Its other success, that compiling is required, comes only with a flag that asks for it.
            _ = vk.create_compute_pipelines(device, Default::default(), &infos, &mut pipelines)?;

            let whole = VkDescriptorBufferInfo { buffer, offset: 0, range: VK_WHOLE_SIZE };
            let writes = [VkWriteDescriptorSet {
                descriptorCount: 1,
                descriptorType: binding.descriptorType,
                pBufferInfo: &whole,
                ..Default::default()
            }];
            self.submit(|commands| {
                let compute = VK_PIPELINE_BIND_POINT_COMPUTE;
                vk.cmd_bind_pipeline(commands, compute, pipelines[0]);
                vk.vk_khr_push_descriptor()?
                    .cmd_push_descriptor_set_khr(commands, compute, layout, 0, &writes)?;
                vk.cmd_dispatch(commands, COUNT / GROUP_SIZE, 1, 1);
                Ok(())
            })?;

            vk.destroy_pipeline(device, pipelines[0]);
            vk.destroy_shader_module(device, stage.module);
            vk.destroy_pipeline_layout(device, layout);
            vk.destroy_descriptor_set_layout(device, set);
            Ok(())
        }
    }

    /// Runs some commands, and waits until the host can read what their shaders wrote.
    ///
    /// # Safety
    ///
    /// The commands must be valid.
    unsafe fn submit(&self, record: impl FnOnce(VkCommandBuffer) -> Result<()>) -> Result<()> {
        let Self { ref vk, device, family, .. } = *self;
        let pool = VkCommandPoolCreateInfo { queueFamilyIndex: family, ..Default::default() };
        let barrier = VkMemoryBarrier {
            srcAccessMask: VK_ACCESS_SHADER_WRITE_BIT,
            dstAccessMask: VK_ACCESS_HOST_READ_BIT,
            ..Default::default()
        };
        let (shader, host) = (VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT);
        // SAFETY: there is room for the one command buffer, and its pool is destroyed once the queue is idle.
        unsafe {
            let pool = vk.create_command_pool(device, &pool)?;
            let info = VkCommandBufferAllocateInfo {
                commandPool: pool,
                commandBufferCount: 1,
                ..Default::default()
            };
            let mut commands = std::ptr::null_mut();
            vk.allocate_command_buffers(device, &info, slice::from_mut(&mut commands))?;
            vk.begin_command_buffer(commands, &Default::default())?;
            record(commands)?;
            vk.cmd_pipeline_barrier(
                commands,
                shader,
                host,
                Default::default(),
                &[barrier],
                &[],
                &[],
            )?;
            vk.end_command_buffer(commands)?;

            let queue = vk.get_device_queue(device, family, 0);
            let work = VkSubmitInfo {
                commandBufferCount: 1,
                pCommandBuffers: &commands,
                ..Default::default()
            };
            vk.queue_submit(queue, &[work], Default::default())?;
            vk.queue_wait_idle(queue)?;
            vk.destroy_command_pool(device, pool);
            Ok(())
        }
    }
}
