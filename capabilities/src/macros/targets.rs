//! The generated `Library`, `Platform` and `Device`.

use crate::Target;

/// A generated `Platform` or `Device`.
///
/// # Safety
///
/// The type must be `repr(transparent)` over a [`Target`].
pub unsafe trait Wrapper: Sized {
    fn target(&self) -> &Target;

    fn wrap_all(targets: &[Target]) -> &[Self] {
        // SAFETY: the implementer's promise.
        unsafe { std::slice::from_raw_parts(targets.as_ptr().cast(), targets.len()) }
    }
}

/// Declares a platform or a device, or gives the library the methods that it shares with them.
#[doc(hidden)]
#[macro_export]
macro_rules! __target {
    ($(#[$meta:meta])* pub struct $name:ident in $catalog:path;) => {
        $(#[$meta])*
        #[derive(Clone)]
        #[repr(transparent)]
        pub struct $name(pub(super) $crate::Target);

        // SAFETY: it is declared `repr(transparent)` just above.
        unsafe impl $crate::__private::Wrapper for $name {
            fn target(&self) -> &$crate::Target {
                &self.0
            }
        }

        $crate::__target! { impl $name in $catalog, |target| &target.0; }
    };
    (impl $name:ident in $catalog:path, |$wrapper:ident| $target:expr;) => {
        impl ::core::ops::Deref for $name {
            type Target = $crate::Target;

            #[inline]
            fn deref(&self) -> &$crate::Target {
                let $wrapper = self;
                $target
            }
        }

        impl ::core::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                <$crate::Target as ::core::fmt::Debug>::fmt(self, f)
            }
        }

        impl $name {
            /// Whether the extension or function with this name may be used. See [`Self::check`].
            #[inline]
            pub fn is_supported(&self, name: &str) -> bool {
                self.check(name).is_ok()
            }

            /// Judges an extension or function by name. Fallbacks do not count. A name that these
            /// bindings don't describe is supported if it is advertised.
            #[inline]
            pub fn check(&self, name: &str) -> ::core::result::Result<(), $crate::Unsupported> {
                $crate::__private::Internals(self).check(&$catalog, name)
            }

            /// The route to the function with this name, or why there is none.
            #[inline]
            pub fn function(
                &self,
                name: &str,
            ) -> ::core::result::Result<$crate::Binding, $crate::Unsupported> {
                $crate::__private::Internals(self).function(&$catalog, name)
            }

            /// Judges a requirement, and gives the first part of it that fails.
            #[inline]
            pub fn meets(
                &self,
                requirement: &$crate::Requirement,
            ) -> ::core::result::Result<(), $crate::Unsupported> {
                $crate::__private::Internals(self).meets(&$catalog, requirement)
            }
        }
    };
}
