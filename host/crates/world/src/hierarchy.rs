//! Parents and children, and the active state and layers of objects in a tree. No traversal here recurses.

use std::iter::successors;

use kumiki::{Layer, Object};

use crate::objects::Links;
use crate::tables::TableKey;
use crate::{Flag, World};

impl World {
    #[inline]
    pub fn parent(&self, object: Object) -> Option<Object> {
        self.follow(object, |links| links.parent)
    }

    #[inline]
    pub fn first_child(&self, object: Object) -> Option<Object> {
        self.follow(object, |links| links.children.first)
    }

    pub fn children(&self, parent: Object) -> impl Iterator<Item = Object> {
        successors(self.first_child(parent), |&child| self.next_sibling(child))
    }

    pub fn next_sibling(&self, object: Object) -> Option<Object> {
        self.follow(object, |links| links.siblings.next)
    }

    /// The object, then its parent, and so on.
    pub fn self_and_ancestors(&self, object: Object) -> impl Iterator<Item = Object> {
        successors(Some(object), |&object| self.parent(object))
    }

    /// Whether the object is alive, and it and all its ancestors are active.
    pub fn is_active(&self, object: Object) -> bool {
        self.objects.is_alive(object) && self.table_of(object).is_none_or(|table| table.key.active)
    }

    /// The object after `object` in a preorder traversal of the tree under `root`.
    pub fn next_in_tree(&self, root: Object, object: Object) -> Option<Object> {
        self.first_child(object).or_else(|| self.next_beside(root, object))
    }

    /// Like [`Self::next_in_tree`], but skips the children of `object`.
    pub fn next_beside(&self, root: Object, object: Object) -> Option<Object> {
        self.self_and_ancestors(object)
            .take_while(|&object| object != root)
            .find_map(|object| self.next_sibling(object))
    }

    pub fn would_cycle(&self, object: Object, parent: Object) -> bool {
        object == parent
            || (self.first_child(object).is_some() && self.self_and_ancestors(parent).any(|above| above == object))
    }

    /// Both objects must be placed, and the change must not create a cycle.
    /// Call [`Self::refresh_active`] on the subtree afterwards.
    pub fn set_parent(&mut self, object: Object, parent: Option<Object>) {
        if self.parent(object) == parent {
            return;
        }
        self.leave_parent(object);
        if let Some(parent) = parent {
            self.link(object, parent);
        }
        self.rekey(object, |key: &mut TableKey| key.parented = parent.is_some());
        // The renderer must notice a new parent even if the table stays the same.
        self.table_of(object).inspect(|table| table.rows_changed.set());
        self.teleported.push(object);
    }

    /// Gives a parent to an object that has none. If the object is still pending, the parent must be pending too, and
    /// nothing may be destroyed between placing one and placing the other.
    pub fn link(&mut self, object: Object, parent: Object) {
        let mut children = self.objects.links(parent.index()).children;
        self.objects.append(&mut children, object.index(), |links| &mut links.siblings);
        self.objects.links_mut(parent.index()).children = children;
        self.objects.links_mut(object.index()).parent = parent.index();
        self.note_object_changed(parent);
        self.objects.hierarchy_revision += 1;
    }

    /// The first object below `root` with this name, or at the end of a path of names such as `arm/hand`.
    pub fn find_below(&self, root: Object, path: &str) -> Option<Object> {
        let below = |root: Object, name: &str| {
            let mut all = successors(self.first_child(root), |&object| self.next_in_tree(root, object));
            all.find(|&object| self.name(object) == Some(name))
        };
        below(root, path).or_else(|| path.split('/').try_fold(root, below))
    }

    /// The first object with this name, or the one at the end of a path such as `cart/wheel`.
    pub fn find_by_path(&self, path: &str) -> Option<Object> {
        self.find(path)
            .or_else(|| path.split_once('/').and_then(|(root, rest)| self.find_below(self.find(root)?, rest)))
    }

    /// Sets the object's own active state. Call [`Self::refresh_active`] on the subtree afterwards.
    pub fn set_active(&mut self, object: Object, active: bool) {
        if self.objects.set(object, Flag::Inactive, !active) {
            self.note_object_changed(object);
        }
    }

    /// Recomputes one object's active state from its own flag and its parent. Returns whether the state changed.
    pub fn refresh_active(&mut self, object: Object) -> bool {
        let active =
            !self.objects.has(object, Flag::Inactive) && self.parent(object).is_none_or(|up| self.is_active(up));
        let changes = active != self.is_active(object);
        if changes {
            self.rekey(object, |key| key.active = active);
            self.teleported.push(object);
        }
        changes
    }

    /// Moves one placed object to a placed layer.
    pub fn set_layer(&mut self, object: Object, layer: Layer) {
        let Some(old) = self.layer_of(object).filter(|&old| old != layer) else { return };
        let sequence = self.objects.sequence(object);
        for ty in self.behaviors_of(object).collect::<Vec<_>>() {
            self.layers[old].update_list.remove(sequence, ty);
            self.layers[layer].update_list.insert(sequence, object, ty);
        }
        self.rekey(object, |key| key.layer = layer);
        self.names.order_changed();
        self.teleported.push(object);
    }

    pub(crate) fn leave_parent(&mut self, object: Object) {
        let parent = self.objects.links(object.index()).parent;
        if parent != 0 {
            self.objects.links_mut(object.index()).parent = 0;
            let mut children = self.objects.links(parent).children;
            self.objects.unlink(&mut children, object.index(), |links| &mut links.siblings);
            self.objects.links_mut(parent).children = children;
            self.objects.linked(parent).inspect(|&parent| self.note_object_changed(parent));
            // An object without children has no descendants whose cached values could go stale.
            self.objects.hierarchy_revision += u64::from(self.first_child(object).is_some());
        }
    }

    #[inline]
    fn follow(&self, object: Object, link: impl Fn(Links) -> u32) -> Option<Object> {
        self.objects.has_links(object).then(|| self.objects.linked(link(self.objects.links(object.index())))).flatten()
    }
}
