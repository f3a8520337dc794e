//! A radix trie of the shapes' prefixes, laid out flat so that even 19,000 rules stay in a core's cache.

use std::collections::VecDeque;

use super::ForkId;
use super::padded::{BLOCK, Haystack, PADDING};
use crate::base::simd::Simd;

/// Marks a node at which no prefix ends. With an `Option`, a node would take 20 bytes and not 16.
const NO_FORK: ForkId = ForkId(u32::MAX);

#[derive(Debug)]
pub(super) struct PrefixTrie {
    /// The nodes in breadth-first order, so that siblings stand together. The first stands for `/`.
    nodes: Vec<TrieNode>,
    /// For each node, the first byte of the edge that leads to it. Padding follows.
    first_bytes: Vec<u8>,
    /// The other bytes of all edges, end to end. Padding follows.
    labels: Vec<u8>,
}

#[derive(Clone, Copy, Debug)]
struct TrieNode {
    /// Where in `labels` the rest of its edge is.
    label_start: u32,
    /// A line is cut at 16,663 bytes, so even encoded a prefix's length fits.
    label_length: u16,
    /// Where in `nodes` its children are.
    children_start: u32,
    child_count: u16,
    /// The fork of the prefix that ends here.
    fork: ForkId,
}

struct PendingNode<'p> {
    node: usize,
    prefixes: &'p [(&'p [u8], ForkId)],
    /// The length of the prefix that the node stands for.
    depth: usize,
}

impl PrefixTrie {
    /// The prefixes are sorted and distinct, and start with `/`.
    pub(super) fn new(prefixes: &[(&[u8], ForkId)]) -> Self {
        let leaf = TrieNode { label_start: 0, label_length: 0, children_start: 0, child_count: 0, fork: NO_FORK };
        let mut trie = Self { nodes: vec![leaf], first_bytes: vec![b'/'], labels: Vec::new() };
        let mut queue = VecDeque::from([PendingNode { node: 0, prefixes, depth: 1 }]);
        while let Some(PendingNode { node, mut prefixes, depth }) = queue.pop_front() {
            // A prefix that ends at this node sorts before those that go on.
            if let [(shortest, fork), longer @ ..] = prefixes
                && shortest.len() == depth
            {
                trie.nodes[node].fork = *fork;
                prefixes = longer;
            }
            trie.nodes[node].children_start = trie.nodes.len() as u32;
            for alike in prefixes.chunk_by(|(a, _), (b, _)| a[depth] == b[depth]) {
                // The prefixes are sorted, so all share what the first and the last share.
                let first = &alike[0].0[depth..];
                let last = &alike[alike.len() - 1].0[depth..];
                let edge = &first[..first.iter().zip(last).take_while(|(a, b)| a == b).count()];
                queue.push_back(PendingNode { node: trie.nodes.len(), prefixes: alike, depth: depth + edge.len() });
                trie.nodes[node].child_count += 1;
                let label = &edge[1..];
                trie.nodes.push(TrieNode {
                    label_start: trie.labels.len() as u32,
                    label_length: label.len() as u16,
                    ..leaf
                });
                trie.first_bytes.push(edge[0]);
                trie.labels.extend_from_slice(label);
            }
        }
        trie.first_bytes.extend(PADDING);
        trie.labels.extend(PADDING);
        trie
    }

    /// Calls `found` with the fork and the length of each prefix that `path` starts with.
    #[inline(always)]
    pub(super) fn for_each_prefix_of<S: Simd>(&self, path: Haystack<S>, mut found: impl FnMut(ForkId, usize)) {
        if path.text().first() != Some(&b'/') {
            return;
        }
        let mut node = &self.nodes[0];
        let mut at = 1;
        loop {
            if node.fork != NO_FORK {
                found(node.fork, at);
            }
            let Some(child) = self.child(node, path, at) else { return };
            let label_length = usize::from(child.label_length);
            if !path.has_at(at + 1, &self.labels[child.label_start as usize..], label_length) {
                return;
            }
            node = child;
            at += 1 + label_length;
        }
    }

    /// Returns the child whose edge starts with the path's byte at `at`.
    ///
    /// Past the end of the path that byte is a zero. No edge starts with a zero, so no child is found there.
    #[inline(always)]
    fn child<S: Simd>(&self, node: &TrieNode, path: Haystack<S>, at: usize) -> Option<&TrieNode> {
        let mut start = node.children_start as usize;
        let end = start + usize::from(node.child_count);
        loop {
            let place = path.place_among(at, &self.first_bytes[start..]);
            // The block also holds bytes of other nodes' children, which do not count.
            if place < (end - start).min(BLOCK) {
                return self.nodes.get(start + place);
            }
            start += BLOCK;
            if start >= end {
                return None;
            }
        }
    }
}
