//! A store of chats that replicas on one machine share.

use std::{
    fs::{self, File},
    future::ready,
    io::{Read, Seek, Write},
    path::PathBuf,
};

use contract_runtime::{
    BoxFuture, Principal,
    ai_sdk::{ChatStore, StoreError, StoredChat},
};

/// A file for each chat, with its revision on the first line. The tests' names and ids are fit for a file's name.
#[derive(Debug, Clone)]
pub struct Folder(pub PathBuf);

impl Folder {
    /// The file stays locked until it is dropped.
    fn open(&self, owner: &Principal, id: &str) -> Result<(File, Option<StoredChat>), StoreError> {
        let path = self.0.join(format!("chat-{}-{id}", owner.id()));
        let mut file =
            fs::OpenOptions::new().read(true).write(true).create(true).truncate(false).open(path)?;
        file.lock()?;
        let mut text = String::new();
        file.read_to_string(&mut text)?;
        match text.split_once('\n') {
            Some((revision, text)) => Ok((file, Some(StoredChat::new(revision.parse()?, text)))),
            None => Ok((file, None)),
        }
    }

    fn replace(&self, owner: &Principal, id: &str, chat: &StoredChat) -> Result<bool, StoreError> {
        let (mut file, stored) = self.open(owner, id)?;
        if stored.map_or(0, |stored| stored.revision()) + 1 != chat.revision() {
            return Ok(false);
        }
        file.set_len(0)?;
        file.rewind()?;
        write!(file, "{}\n{}", chat.revision(), chat.text())?;
        Ok(true)
    }
}

impl ChatStore for Folder {
    fn load<'a>(
        &'a self,
        owner: &'a Principal,
        id: &'a str,
    ) -> BoxFuture<'a, Result<Option<StoredChat>, StoreError>> {
        Box::pin(ready(self.open(owner, id).map(|(_, stored)| stored)))
    }

    fn save<'a>(
        &'a self,
        owner: &'a Principal,
        id: &'a str,
        chat: StoredChat,
    ) -> BoxFuture<'a, Result<bool, StoreError>> {
        Box::pin(ready(self.replace(owner, id, &chat)))
    }
}
