//! libdevice and PTX.

mod guide;
mod resolve;
mod verify;
