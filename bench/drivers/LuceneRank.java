// How does Lucene's BM25 rank some documents with one of its analysers? Any word may match.
//
// Arguments: the analyser's class, a file of documents (title, tab, text), and a file of queries, each one to a line.
// For each query it prints two lines with the numbers of its top ten: with title and text as one field, and with the
// title apart at half weight.

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.StringJoiner;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.util.QueryBuilder;

public class LuceneRank {
    public static void main(String[] arguments) throws Exception {
        Analyzer analyzer = (Analyzer) Class.forName(arguments[0]).getConstructor().newInstance();
        var directory = new ByteBuffersDirectory();
        // Without merges, a document's number is its line's.
        var settings = new IndexWriterConfig(analyzer).setMergePolicy(NoMergePolicy.INSTANCE);
        try (var writer = new IndexWriter(directory, settings)) {
            for (String line : Files.readAllLines(Path.of(arguments[1]))) {
                String[] fields = line.split("\t", -1);
                var document = new Document();
                document.add(new TextField("title", fields[0], Field.Store.NO));
                document.add(new TextField("text", fields[1], Field.Store.NO));
                document.add(new TextField("both", fields[0] + " " + fields[1], Field.Store.NO));
                writer.addDocument(document);
            }
        }
        var searcher = new IndexSearcher(DirectoryReader.open(directory));
        var builder = new QueryBuilder(analyzer);
        for (String text : Files.readAllLines(Path.of(arguments[2]))) {
            var apart = new BooleanQuery.Builder()
                .add(new BoostQuery(query(builder, "title", text), 0.5f), BooleanClause.Occur.SHOULD)
                .add(query(builder, "text", text), BooleanClause.Occur.SHOULD);
            for (Query query : new Query[] {query(builder, "both", text), apart.build()}) {
                var numbers = new StringJoiner(" ");
                for (ScoreDoc hit : searcher.search(query, 10).scoreDocs) numbers.add(String.valueOf(hit.doc));
                System.out.println(numbers);
            }
        }
    }

    static Query query(QueryBuilder builder, String field, String text) {
        Query query = builder.createBooleanQuery(field, text);
        return query == null ? new MatchNoDocsQuery() : query;
    }
}
