//! A radix trie of leading literals, laid out flat so that even 19,000 rules stay in a core's cache.

use std::collections::VecDeque;

use super::padded::Haystack;
use crate::simd::Simd;

const NONE: u32 = u32::MAX;

#[derive(Debug)]
pub(super) struct HeadTrie {
    /// The first stands for `/`. They are in breadth-first order, so the children of a node stand together.
    nodes: Vec<Node>,
    /// By node, the byte that leads to it. A block of padding follows.
    firsts: Vec<u8>,
    /// A block of padding follows these too.
    labels: Vec<u8>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    /// Where in `labels` the bytes after its first are.
    label: u32,
    label_length: u16,
    child_count: u16,
    first_child: u32,
    value: u32,
}

impl HeadTrie {
    /// The literals are sorted and distinct, and start with `/`.
    pub(super) fn new(literals: &[(&[u8], u32)]) -> Self {
        let leaf = Node { label: 0, label_length: 0, child_count: 0, first_child: 0, value: NONE };
        let mut trie = Self { nodes: vec![leaf], firsts: vec![0], labels: Vec::new() };
        // A node, the literals that pass through it, and how many of their bytes it stands for.
        let mut queue = VecDeque::from([(0, literals, 1)]);
        while let Some((node, mut below, depth)) = queue.pop_front() {
            if let Some(((_, value), longer)) = below.split_first().filter(|(first, _)| first.0.len() == depth) {
                (trie.nodes[node].value, below) = (*value, longer);
            }
            trie.nodes[node].first_child = trie.nodes.len() as u32;
            for branch in below.chunk_by(|a, b| a.0[depth] == b.0[depth]) {
                let (first, last) = (&branch[0].0[depth..], &branch[branch.len() - 1].0[depth..]);
                let shared = first.iter().zip(last).take_while(|(a, b)| a == b).count();
                queue.push_back((trie.nodes.len(), branch, depth + shared));
                trie.nodes[node].child_count += 1;
                // A line is cut at 16,663 bytes, so even encoded a literal's length fits.
                trie.nodes.push(Node { label: trie.labels.len() as u32, label_length: shared as u16 - 1, ..leaf });
                trie.firsts.push(first[0]);
                trie.labels.extend_from_slice(&first[1..shared]);
            }
        }
        trie.firsts.extend([0; 16]);
        trie.labels.extend([0; 16]);
        trie
    }

    /// Calls `found` with the value and the length of each literal that `text` starts with.
    #[inline(always)]
    pub(super) fn prefixes_of<S: Simd>(&self, text: Haystack<S>, mut found: impl FnMut(u32, usize)) {
        if text.text().first() != Some(&b'/') {
            return;
        }
        let (mut node, mut at) = (&self.nodes[0], 1);
        loop {
            if node.value != NONE {
                found(node.value, at);
            }
            let Some(child) = self.child(node, text, at) else { return };
            if !text.has_at(at + 1, &self.labels[child.label as usize..], child.label_length.into()) {
                return;
            }
            (node, at) = (child, at + 1 + usize::from(child.label_length));
        }
    }

    /// No child goes by a zero, which is what follows the text.
    #[inline(always)]
    fn child<S: Simd>(&self, node: &Node, text: Haystack<S>, at: usize) -> Option<&Node> {
        let (mut from, end) = (node.first_child as usize, node.first_child as usize + usize::from(node.child_count));
        loop {
            let place = text.place_among(at, &self.firsts[from..]);
            if place < (end - from).min(16) {
                return self.nodes.get(from + place);
            }
            from += 16;
            if from >= end {
                return None;
            }
        }
    }
}
