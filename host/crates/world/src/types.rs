//! The type registry: every type that the world has seen, by name.

use std::any::TypeId;
use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use foldhash::HashMap;
use kumiki::Data;
use kumiki::abi::access::{Access, Column};
use kumiki::abi::manifest::Class;
use kumiki::value::{Schema, Value};

use crate::{Changed, Definition, Owner, TableId, TypeKey};

/// The keys of the types that every world has. Subsystems add theirs with [`Types::add_builtin`].
pub struct Builtins;

macro_rules! builtins {
    ($($key:ident $type:ident)*) => {
        enum Place { $($type),* }

        impl Builtins {
            $(pub const $key: TypeKey = TypeKey(Place::$type as u32);)*
        }

        impl Types {
            fn add_builtins(&mut self) {
                $(assert_eq!(self.add_builtin::<kumiki::$type>(), Builtins::$key);)*
            }
        }
    };
}

builtins! {
    TRANSFORM Transform
    MESH Mesh
    CAMERA Camera
    SUN Sun
    AMBIENT_LIGHT AmbientLight
    POINT_LIGHT PointLight
    SKY Sky
    FOG Fog
    TONE_MAPPING ToneMapping
    MATERIAL Material
    MODEL Model
    SPRITE Sprite
    RECTANGLE Rectangle
    CIRCLE Circle
    LINE Line
    TEXT Text
    ANCHOR Anchor
    COROUTINE_HELD CoroutineHeld
    SAVED Saved
    LOADED Loaded
    TRANSIENT Transient
    SPOT_LIGHT SpotLight
    MODEL_ROOT ModelRoot
    MODEL_NODE ModelNode
    ENVIRONMENT Environment
}

/// A type, and all its values.
pub struct TypeStore {
    pub name: String,
    pub class: Class,
    /// A resource that is kept in the player's profile, and not in saves.
    pub is_profile: bool,
    pub(crate) definition: Rc<Definition>,
    /// The size of one value, cached from the definition.
    pub(crate) size: usize,
    /// Indexed by table. The data of a table that lacks the type is null.
    pub(crate) columns: Vec<Column>,
    /// Indexed like `columns`, whose one `written` flag cannot serve several observers.
    pub(crate) changed: Vec<Changed>,
    /// The tables that have the type, in query order.
    pub(crate) tables: Vec<TableId>,
    pub(crate) is_behavior: bool,
    access: Rc<Access>,
}

impl TypeStore {
    #[inline]
    pub fn definition(&self) -> &Rc<Definition> {
        &self.definition
    }

    pub fn is_absent(&self) -> bool {
        self.definition.owner == Owner::Absent
    }

    #[inline]
    pub fn is_behavior(&self) -> bool {
        self.is_behavior
    }

    #[inline]
    pub fn tables(&self) -> &[TableId] {
        &self.tables
    }

    #[inline]
    pub fn column(&self, table: TableId) -> Option<&Column> {
        self.columns.get(table.index()).filter(|column| !column.data.is_null())
    }

    #[inline]
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    #[inline]
    pub fn access(&self) -> &Access {
        &self.access
    }

    /// Sets whether plugins can borrow values on the fast path, without calling the engine.
    #[inline]
    pub fn set_open(&self, open: bool) {
        self.access.columns.set(self.columns.as_ptr());
        self.access.column_count.set(if open { self.columns.len() as u32 } else { 0 });
    }
}

pub struct Types {
    stores: Vec<TypeStore>,
    keys: HashMap<(Class, String), TypeKey>,
    builtins: HashMap<TypeId, TypeKey>,
    absent: Rc<Definition>,
    /// The old and new name of each type that any build has renamed with `was`.
    pub(crate) renames: BTreeSet<(String, String)>,
}

impl Default for Types {
    fn default() -> Self {
        let absent = Rc::new(Definition::native::<Value>(Owner::Absent));
        let (stores, keys, builtins, renames) = Default::default();
        let mut types = Self { stores, keys, builtins, absent, renames };
        types.add_builtins();
        types
    }
}

impl Types {
    /// The key for this exact name, ignoring renames. An unknown name is registered as an absent type.
    pub fn key(&mut self, class: Class, name: &str) -> TypeKey {
        *self.keys.entry((class, name.to_owned())).or_insert_with(|| {
            self.stores.push(TypeStore {
                name: name.to_owned(),
                class,
                is_profile: false,
                definition: Rc::clone(&self.absent),
                size: size_of::<Value>(),
                columns: Vec::new(),
                changed: Vec::new(),
                tables: Vec::new(),
                // It may turn out to be a behavior, and then the order of attachment matters.
                is_behavior: class == Class::Component,
                access: Rc::new(Access::empty()),
            });
            TypeKey(self.stores.len() as u32 - 1)
        })
    }

    /// Finds a type by name. If that type is absent, prefers a loaded type that used to have the name.
    pub fn find(&self, class: Class, name: &str) -> Option<TypeKey> {
        let exact = self.keys.get(&(class, name.to_owned())).copied();
        let had_name = |(_, store): &(TypeKey, &TypeStore)| {
            let mut others = store.definition.was.iter().chain(self.later_names(&store.name));
            store.class == class && !store.is_absent() && others.any(|other| other == name)
        };
        let renamed = || self.iter().filter(had_name).min_by_key(|(_, store)| &store.name).map(|(key, _)| key);
        exact.filter(|&key| !self[key].is_absent()).or_else(renamed).or(exact)
    }

    /// The names that this type was renamed to. It also takes their data, so that a rename can be undone.
    pub fn later_names(&self, name: &str) -> impl Iterator<Item = &String> {
        self.renames.iter().filter(move |(former, _)| former == name).map(|(_, later)| later)
    }

    pub(crate) fn note_former_names(&mut self, ty: TypeKey) {
        let TypeStore { name, definition, .. } = &self.stores[ty.index()];
        self.renames.extend(definition.was.iter().map(|was| (was.clone(), name.clone())));
    }

    /// Forgets each rename whose old name now belongs to a new type, loaded beside the renamed one. They are unrelated.
    pub fn forget_reused_names(&mut self) {
        let is_loaded = |name: &String| self.stores.iter().any(|store| store.name == *name && !store.is_absent());
        self.renames.retain(|(former, later)| !(is_loaded(former) && is_loaded(later)));
    }

    /// The key for data that was stored under this name.
    pub fn current_key(&mut self, class: Class, name: &str) -> TypeKey {
        self.find(class, name).unwrap_or_else(|| self.key(class, name))
    }

    /// The same types under the same keys, for a world that has no tables yet.
    pub(crate) fn without_values(&self) -> Self {
        let stores = self.stores.iter().map(|store| TypeStore {
            name: store.name.clone(),
            definition: Rc::clone(&store.definition),
            columns: Vec::new(),
            changed: Vec::new(),
            tables: Vec::new(),
            access: Rc::new(Access::empty()),
            ..*store
        });
        let (keys, builtins, renames) = (self.keys.clone(), self.builtins.clone(), self.renames.clone());
        Self { stores: stores.collect(), keys, builtins, absent: Rc::clone(&self.absent), renames }
    }

    pub fn iter(&self) -> impl Iterator<Item = (TypeKey, &TypeStore)> {
        (0..).map(TypeKey).zip(&self.stores)
    }

    pub fn count(&self) -> usize {
        self.stores.len()
    }

    /// The names of the loaded types of a class.
    pub fn loaded_names(&self, class: Class) -> impl Iterator<Item = &str> {
        self.stores
            .iter()
            .filter(move |store| store.class == class && !store.is_absent())
            .map(|store| store.name.as_str())
    }

    /// The definition under which absent types keep their data.
    pub fn absent(&self) -> &Rc<Definition> {
        &self.absent
    }

    /// The key of a type that [`Self::add_builtin`] has added.
    #[inline]
    pub fn key_of<T: 'static>(&self) -> TypeKey {
        *self.builtins.get(&TypeId::of::<T>()).expect("a subsystem has registered the type")
    }

    /// Adds a type that is compiled into the engine, under its Rust name.
    pub fn add_builtin<T: Data>(&mut self) -> TypeKey {
        let definition = Rc::new(Definition::native::<T>(Owner::Engine));
        let key = self.key(T::CLASS, &definition.schema.node(Schema::ROOT).name);
        self.builtins.insert(TypeId::of::<T>(), key);
        let store = &mut self[key];
        (store.definition, store.size, store.is_behavior) = (definition, size_of::<T>(), false);
        key
    }
}

impl Index<TypeKey> for Types {
    type Output = TypeStore;

    #[inline]
    fn index(&self, key: TypeKey) -> &TypeStore {
        &self.stores[key.index()]
    }
}

impl IndexMut<TypeKey> for Types {
    #[inline]
    fn index_mut(&mut self, key: TypeKey) -> &mut TypeStore {
        &mut self.stores[key.index()]
    }
}
