//! Compresses text as gzip: with libdeflate where C may be compiled, and otherwise with flate2, which is slower.

/// A compressor with its memory, which is used again so that the system does not have to clear new pages.
#[cfg(feature = "c-codecs")]
pub(crate) struct GzipCompressor(libdeflater::Compressor, Vec<u8>);

#[cfg(feature = "c-codecs")]
impl GzipCompressor {
    pub(crate) fn new(level: u8) -> Self {
        let level = libdeflater::CompressionLvl::new(level.into()).expect("the level is at most 9");
        Self(libdeflater::Compressor::new(level), Vec::new())
    }

    pub(crate) fn compress(&mut self, text: &[u8]) -> Vec<u8> {
        let Self(compressor, packed) = self;
        packed.resize(compressor.gzip_compress_bound(text.len()), 0);
        let size = compressor.gzip_compress(text, packed).expect("the bound is enough");
        packed[..size].to_vec()
    }
}

#[cfg(not(feature = "c-codecs"))]
pub(crate) struct GzipCompressor(flate2::Compression);

#[cfg(not(feature = "c-codecs"))]
impl GzipCompressor {
    pub(crate) fn new(level: u8) -> Self {
        Self(flate2::Compression::new(level.into()))
    }

    pub(crate) fn compress(&mut self, text: &[u8]) -> Vec<u8> {
        let mut packed = Vec::new();
        std::io::copy(&mut flate2::bufread::GzEncoder::new(text, self.0), &mut packed).expect("memory does not fail");
        packed
    }
}
