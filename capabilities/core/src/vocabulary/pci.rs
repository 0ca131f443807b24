//! A device's place on the PCI bus.

use std::fmt;

/// It prints as `0000:01:00.0`. Some tools leave out the domain.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct PciAddress {
    pub domain: Option<u32>,
    pub bus: u32,
    pub device: u32,
    pub function: u32,
}

impl PciAddress {
    /// Reads `domain:bus:device.function`, whose first and last parts may be left out.
    pub fn parse(text: &str) -> Option<Self> {
        let (mut numbers, mut count) = ([0; 4], 0);
        for digits in text.split([':', '.']) {
            *numbers.get_mut(count)? = u32::from_str_radix(digits, 16).ok()?;
            count += 1;
        }
        match (count - usize::from(text.as_bytes().contains(&b'.')), numbers) {
            (2, [bus, device, function, _]) => Some(Self { domain: None, bus, device, function }),
            (3, [domain, bus, device, function]) => {
                Some(Self { domain: Some(domain), bus, device, function })
            }
            _ => None,
        }
    }

    /// The same for a text that must have all four parts.
    pub fn parse_whole(text: &str) -> Option<Self> {
        Self::parse(text).filter(|read| read.domain.is_some() && text.as_bytes().contains(&b'.'))
    }

    /// The domain, the bus and the device, which are what tells two cards apart.
    pub fn card(self) -> [u32; 3] {
        [self.domain.unwrap_or(0), self.bus, self.device]
    }
}

impl fmt::Display for PciAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { domain, bus, device, function } = self;
        if let Some(domain) = domain {
            write!(f, "{domain:04x}:")?;
        }
        write!(f, "{bus:02x}:{device:02x}.{function:x}")
    }
}
