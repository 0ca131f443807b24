//! Modules, which the interpreter reads.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_uint, c_void};

use capgen_capabilities::__private::cuda::emulator::{self, Printed};
use capgen_capabilities::__private::run::write_text;
use capgen_cuda::*;

use crate::allocations::Kind;
use crate::call::{Call, Outcome, give, items};
use crate::devices::limit;
use crate::functions::Function;
use crate::image::{self, Rejection};
use crate::objects::{Handle, Objects, Work, find, raw};

/// The address and the length of each variable.
type Variables = BTreeMap<String, (CUdeviceptr, usize)>;

pub struct Module {
    pub context: Handle,
    pub functions: BTreeMap<CString, Handle>,
    variables: Variables,
}

/// A context, as the interpreter sees it.
pub struct Gpu<'a> {
    call: &'a Call,
    work: &'a mut Work,
    placed: Variables,
    /// Why a variable got no place.
    failure: Option<CUresult>,
}

impl<'a> Gpu<'a> {
    pub fn new(call: &'a Call, work: &'a mut Work) -> Self {
        Self { call, work, placed: Variables::new(), failure: None }
    }
}

impl emulator::Device for Gpu<'_> {
    fn place(&mut self, name: &str, length: usize) -> Option<u64> {
        let owner = self.work.owner();
        let address = self.call.allocate(self.work, Kind::Variable, owner, length);
        let address = address.inspect_err(|status| self.failure = Some(*status)).ok()?;
        self.placed.insert(name.to_owned(), (address, length));
        Some(address as u64)
    }

    fn allocation(&mut self, address: u64) -> Option<(u64, &mut [u8])> {
        let (start, allocation) = self.work.memory.at_or_before(address as usize)?;
        // SAFETY: the lock keeps the allocation, and the program may not use it while a kernel does.
        Some((start as u64, unsafe {
            std::slice::from_raw_parts_mut(allocation.bytes(), allocation.length)
        }))
    }

    /// C's own output keeps it in order with what a program in C prints.
    fn print(&mut self, pattern: &CStr, value: Printed) {
        // SAFETY: the pattern is one conversion, which takes this value.
        unsafe {
            match value {
                Printed::Integer(number) => libc::printf(pattern.as_ptr(), number),
                Printed::Float(number) => libc::printf(pattern.as_ptr(), number),
                Printed::Text(text) => libc::printf(pattern.as_ptr(), text.as_ptr()),
                _ => 0,
            };
        }
    }
}

impl Call {
    pub fn cuModuleLoad(&self, module: &mut CUmodule, path: &CStr) -> Outcome {
        *module = raw(self.load(&mut self.work()?, &self.ptx_in_file(path)?, |_| ())?);
        Ok(())
    }

    pub unsafe fn cuModuleLoadData(&self, module: &mut CUmodule, image: *const c_void) -> Outcome {
        // SAFETY: the program's promise.
        unsafe { self.cuModuleLoadDataEx(module, image, 0, raw(0), raw(0)) }
    }

    pub unsafe fn cuModuleLoadFatBinary(
        &self,
        module: &mut CUmodule,
        image: *const c_void,
    ) -> Outcome {
        // SAFETY: the program's promise.
        unsafe { self.cuModuleLoadData(module, image) }
    }

    /// Of the options, only the logs mean anything to the interpreter.
    pub unsafe fn cuModuleLoadDataEx(
        &self,
        module: &mut CUmodule,
        image: *const c_void,
        count: c_uint,
        options: *mut CUjit_option,
        values: *mut *mut c_void,
    ) -> Outcome {
        let mut work = self.work()?;
        // SAFETY: the program's promise.
        let (ptx, options, values) = unsafe {
            (self.ptx_at(image)?, items(options, count as usize)?, items(values, count as usize)?)
        };
        let value = |wanted| Some(values[options.iter().position(|option| *option == wanted)?]);
        let log = |buffer, size, text: &str| {
            if let Some((buffer, size)) =
                value(buffer).filter(|buffer| !buffer.is_null()).zip(value(size))
            {
                // SAFETY: the program's promise. The size is an `unsigned` in the place of a pointer.
                unsafe {
                    write_text(text.as_bytes(), buffer.cast(), size.addr() as c_uint as usize)
                };
            }
        };
        let log_error =
            |text: &str| log(CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, text);
        log(CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, "");
        log_error("");
        *module = raw(self.load(&mut work, &ptx, log_error)?);
        Ok(())
    }

    pub fn cuModuleUnload(&self, module: Handle) -> Outcome {
        self.objects()?.unload(module)
    }

    pub fn cuModuleGetFunction(
        &self,
        function: &mut CUfunction,
        module: Handle,
        name: &CStr,
    ) -> Outcome {
        *function = raw(find(&self.objects()?.modules, module)?.function(name)?);
        Ok(())
    }

    pub fn cuModuleGetFunctionCount(&self, count: &mut c_uint, module: Handle) -> Outcome {
        *count = find(&self.objects()?.modules, module)?.functions.len() as c_uint;
        Ok(())
    }

    pub fn cuModuleGetGlobal_v2(
        &self,
        address: Option<&mut CUdeviceptr>,
        length: Option<&mut usize>,
        module: Handle,
        name: &CStr,
    ) -> Outcome {
        let objects = self.objects()?;
        let variables = &find(&objects.modules, module)?.variables;
        let &(own_address, own_length) =
            variables.get(&*name.to_string_lossy()).ok_or(CUDA_ERROR_NOT_FOUND)?;
        give(address, own_address);
        give(length, own_length);
        Ok(())
    }

    pub fn cuModuleGetLoadingMode(&self, mode: &mut CUmoduleLoadingMode) -> Outcome {
        self.devices().map(|_| *mode = CU_MODULE_EAGER_LOADING)
    }

    /// Loads PTX into a context. If it is rejected, `log` is told why.
    pub fn load(&self, work: &mut Work, ptx: &str, log: impl FnOnce(&str)) -> Outcome<Handle> {
        let handle = work.new_handle();
        self.load_as(handle, work, ptx).map_err(|Rejection(status, why)| {
            let _ = work.unload(handle);
            log(&why);
            self.refuse(status, why)
        })?;
        Ok(handle)
    }

    fn load_as(&self, module: Handle, work: &mut Work, ptx: &str) -> Result<(), Rejection> {
        let architecture = image::check(ptx, work.device)?;
        let mut gpu = Gpu::new(self, work);
        let code = emulator::Module::load(ptx, &mut gpu);
        let Gpu { placed: variables, failure, .. } = gpu;
        let (context, mut functions) = (work.context, BTreeMap::new());
        for name in code.iter().flat_map(emulator::Module::kernel_names) {
            functions.insert(CString::new(name).unwrap_or_default(), work.new_handle());
        }
        work.modules.insert(module, Module { context, functions: functions.clone(), variables });
        if let Some(status) = failure {
            return Err(Rejection(
                status,
                "there is no room for the module's variables".to_owned(),
            ));
        }
        let code = code.map_err(|why| Rejection(CUDA_ERROR_INVALID_PTX, why.to_string()))?;
        for (name, handle) in functions {
            let kernel = code.kernel(&name.to_string_lossy());
            if let Ok(shared @ 1..) = kernel.as_ref().map(emulator::Kernel::static_shared_bytes)
                && let most = limit(work.device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)
                && shared > most
            {
                let name = name.to_string_lossy();
                let why =
                    format!("`{name}` has {shared} bytes of shared memory, and the most is {most}");
                return Err(Rejection(CUDA_ERROR_INVALID_PTX, why));
            }
            work.functions.insert(handle, Function::new(module, name, architecture, kernel));
        }
        Ok(())
    }
}

impl Module {
    pub fn function(&self, name: &CStr) -> Outcome<Handle> {
        self.functions.get(name).copied().ok_or(CUDA_ERROR_NOT_FOUND)
    }
}

impl Objects {
    pub fn unload(&mut self, module: Handle) -> Outcome {
        let module = self.modules.remove(&module).ok_or(CUDA_ERROR_INVALID_HANDLE)?;
        for function in module.functions.values() {
            self.functions.remove(function);
        }
        for &(address, _) in module.variables.values() {
            self.memory.free(address, &[Kind::Variable]);
        }
        Ok(())
    }
}
