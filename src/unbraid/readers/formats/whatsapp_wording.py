"""What WhatsApp itself writes into a chat, in its most used languages."""

import re

_OMITTED = "omitted|weggelassen|ausgeschlossen|omitid[oa]|ocultad[oa]|absente?|omise?|omess[oa]"
_OMITTED += "|weggelaten|отсутствует"
_SORTS = (
    "image|video|audio|sticker|GIF|document|Contact card|video note|Bild|Dokument|Kontaktkarte"
    "|imagen|imagem|vídeo|áudio|figurinha|documento|vidéo|autocollant|immagine|afbeelding"
    "|изображение|видео|аудиофайл|стикер"
)
MEDIA = re.compile(
    rf"""(<[^<>\n]{{,30}}?(m[eéií]di|{_OMITTED}|medya|мед[иі]а|وسائط|媒体|媒體|メディア|미디어|मीडिया)
        [^<>\n]{{,30}}>
    |<[^<>:\n]{{2,20}}:\ [^<>\n]+\.\w{{2,5}}>                    # <attached: name>
    |[^\n]{{1,200}}\.\w{{2,5}}\ \((file\ attached|Datei\ angehängt|archivo\ adjunto|fichier\ joint
        |arquivo\ anexado|file\ allegato|bestand\ bijgevoegd|файл\ добавлен)\)
    |[A-Z]{{3}}-\d{{8}}-WA\d+\.\w+\ \([^()\n]+\)
    |({_SORTS.replace(" ", "[ ]")})\ ({_OMITTED})
    )[ ]*(?=\n|$)""",
    re.I | re.VERBOSE,
)
DELETED = re.compile(
    r"(This message was deleted( by (an )?admin.*)?|You deleted this message( as admin)?"
    r"|Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht|Se eliminó este mensaje"
    r"|Este mensaje fue eliminado|Eliminaste este mensaje|Ce message a été supprimé"
    r"|Vous avez supprimé ce message|Mensagem apagada|Es[st]a mensagem foi apagada"
    r"|Você apagou es[st]a mensagem|Questo messaggio è stato eliminato"
    r"|Hai eliminato questo messaggio|Dit bericht is verwijderd|Данное сообщение удалено"
    r"|Вы удалили данное сообщение|Pesan ini (telah )?dihapus|Bu mesaj silindi"
    r"|تم حذف هذه الرسالة)\.?"
)
EDITED = re.compile(
    r" ?<(This message was edited|Diese Nachricht wurde bearbeitet|Se editó este mensaje"
    r"|Ce message a été modifié|Mensagem editada|Questo messaggio è stato modificato"
    r"|Dit bericht is bewerkt|Сообщение изменено|Pesan ini diedit|Bu mesaj düzenlendi"
    r"|تم تعديل هذه الرسالة)\.?>$"
)
ENCRYPTION = re.compile(
    r"end-to-end|Ende-zu-Ende|extremo a extremo|bout en bout|ponta a ponta|сквозным|uçtan uca"
    r"|تشفير|مشفرة|端到端|端對端|エンドツーエンド|종단간"
)
EVENT = re.compile(
    r"\b(added|removed|left$|joined|created (this |the )?group|changed|deleted th|turned o(n|ff)"
    r"|pinned a message|(now|no longer) an admin|security code|is a contact|end-to-end|blocked this"
    r"|hinzugefügt|entfernt|verlassen|beigetreten|erstellt|geändert"
    r"|añadi(ó|ste)|elimin(ó|aste)|sali(ó|ste)|se unió|cre(ó|aste)|cambi(ó|aste)"
    r"|ajouté|retiré|quitté|rejoint|créé|changé|modifié"
    r"|adicionou|removeu|saiu|entrou|criou|mudou|aggiunto|rimosso|abbandonato|creato|cambiato)"
)
