-- Live state as format 1 stores it. Every release must open it: never edit this file.
PRAGMA application_id = 1431192146;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE channels (channel TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO "channels" VALUES('#help');
CREATE TABLE rows (
    arrival INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT NOT NULL,
    id TEXT NOT NULL,
    conversation TEXT NOT NULL,
    thread TEXT,  -- Only if it is a single conversation.
    spoken INTEGER NOT NULL,
    json BLOB NOT NULL,
    UNIQUE (channel, id)
);
INSERT INTO "rows" VALUES(1,'#help','1','1',NULL,1,CAST('{"channel":"#help","id":"1","author":"amara","time":"2024-03-16T09:00:00Z","text":"my wifi drops, any ideas?","kind":"message","reply_to":null,"thread":null,"author_id":null,"mentions":[],"clock":null,"typed_text":null,"is_topic":false,"parent_id":null,"conversation_id":"1","confidence":1.0,"link_source":"model"}' AS BLOB));
INSERT INTO "rows" VALUES(2,'#help','2','1',NULL,1,CAST('{"channel":"#help","id":"2","author":"bjorn","time":null,"text":"which driver?","kind":"message","reply_to":"1","thread":null,"author_id":null,"mentions":[],"clock":null,"typed_text":null,"is_topic":false,"parent_id":"1","conversation_id":"1","confidence":1.0,"link_source":"native"}' AS BLOB));
CREATE INDEX by_channel ON rows (channel, spoken);
CREATE INDEX by_conversation ON rows (channel, conversation);
CREATE INDEX by_thread ON rows (channel, thread) WHERE thread IS NOT NULL;
CREATE INDEX threaded ON rows (channel, conversation, thread) WHERE thread IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('rows',2);
COMMIT;
