//! Compresses text as gzip: with libdeflate where C may be compiled, and otherwise with flate2, which is slower.

pub(crate) struct GzipCompressor {
    /// The compressor and its output, which is used again so that the system does not have to clear new pages.
    #[cfg(feature = "c-codecs")]
    state: (libdeflater::Compressor, Vec<u8>),
    #[cfg(not(feature = "c-codecs"))]
    level: flate2::Compression,
}

#[cfg(feature = "c-codecs")]
impl GzipCompressor {
    pub(crate) fn new(level: u8) -> Self {
        let level = libdeflater::CompressionLvl::new(level.into()).expect("the level is at most 9");
        Self { state: (libdeflater::Compressor::new(level), Vec::new()) }
    }

    pub(crate) fn compress(&mut self, text: &[u8]) -> Vec<u8> {
        let (compressor, packed) = &mut self.state;
        packed.resize(compressor.gzip_compress_bound(text.len()), 0);
        let size = compressor.gzip_compress(text, packed).expect("the bound is enough");
        packed[..size].to_vec()
    }
}

#[cfg(not(feature = "c-codecs"))]
impl GzipCompressor {
    pub(crate) fn new(level: u8) -> Self {
        Self { level: flate2::Compression::new(level.into()) }
    }

    pub(crate) fn compress(&mut self, text: &[u8]) -> Vec<u8> {
        let mut packed = Vec::new();
        std::io::copy(&mut flate2::bufread::GzEncoder::new(text, self.level), &mut packed).expect("it is in memory");
        packed
    }
}
