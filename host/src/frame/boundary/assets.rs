//! Asset handles, prefabs and data files.

use kumiki::Asset;
use kumiki::abi::Text;
use kumiki::abi::assets::Assets;

pub static TABLE: Assets = Assets { intern, path };

extern "C" fn intern(path: Text<'_>) -> Asset {
    Asset::new(path.get())
}

extern "C" fn path(asset: Asset) -> Text<'static> {
    Text::new(asset.path())
}
